// The light model with a decoder for sets of labels, on BIORC800 alone.
// Its test file is the corpus's dev file, so a fifth of the training file stands in for dev.
local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

local corpus = {
  reader: { type: 'mixed', labels: corpora.headed_roles.reader.labels + ['OTHER'] },
  heading_map: 'roles',
  train: { train: corpora.biorc800.train },
  dev: { dev: corpora.biorc800.train },
  test: corpora.biorc800.dev,
};

light.cnn(corpus, epochs=10) + light.small_corpus + {
  dataset_reader+: { corpora: { train: { tenths: std.range(0, 7) }, dev: { tenths: [8, 9] } } },
  model+: { decoder+: { type: 'multi_label' } },
  trainer+: {
    validation_metric: '+set_f1',
    callbacks: [{ type: 'epoch_line', metrics: ['set_f1', 'set_macro_f1'] }],
  },
}
