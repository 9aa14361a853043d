// nicta/light with a decoder for sets of labels, on NICTA's original gold labels.
local corpora = import '../parts/corpora.libsonnet';
local multi_label = corpora.nicta_multilabel;

(import 'light.jsonnet') + {
  dataset_reader+: multi_label.reader,
  train_data_path: multi_label.train,
  validation_data_path: multi_label.dev,
  test_data_path: multi_label.test,
  model+: { decoder+: { type: 'multi_label' } },
  trainer+: {
    validation_metric: '+set_f1',
    callbacks: [{ type: 'epoch_line', metrics: ['set_f1', 'set_macro_f1'] }],
  },
}
