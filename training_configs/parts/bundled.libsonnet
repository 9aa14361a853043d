// What the bundled sentence models share. `sources` maps a name to a path and its CorpusUse
// settings. Names are read in order, and a later corpus loses the abstracts of an earlier one.
local corpora = import 'corpora.libsonnet';
local pieces = import 'word_pieces.libsonnet';

local paths(sources) = { [name]: sources[name].path for name in std.objectFields(sources) };
local uses(sources) = { [name]: sources[name] { path:: null } for name in std.objectFields(sources) };

{
  // The archive that roles_start.jsonnet trained. `roles` and `pico` go on from it.
  start: corpora.runs + '/roles_start.tar.gz',

  // BIORC800's dev set is a test set here, so a fifth of its training file stands in for it.
  prose_train: { path: corpora.biorc800.train, tenths: std.range(0, 7), hold_out_rest: true },
  prose_dev: { path: corpora.biorc800.train, tenths: [8, 9] },

  model(corpus, epochs, train, dev):: pieces.cnn(corpus, epochs) + {
    local reader = super.dataset_reader + { type: 'mixed' },
    dataset_reader: reader { corpora: uses(train), exclude: corpora.held_out },
    validation_dataset_reader: reader { corpora: uses(dev) },
    train_data_path: paths(train),
    validation_data_path: paths(dev),
    test_data_path:: null,
    evaluate_on_test: false,
    model+: { decoder: { type: 'semi_crf', sentence_scores: true } },
    data_loader+: { batch_size: 24 },
  },
}
