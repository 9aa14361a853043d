// Fine-tunes the bundled model PICO_START on train.jsonl and dev.jsonl in the folder PICO_DATA.
local corpora = import '../parts/corpora.libsonnet';
local start = if std.extVar('PICO_START') != '' then std.extVar('PICO_START') else 'roles';
local original = {
  roles: import 'roles.jsonnet',
  pico: import 'pico.jsonnet',
  phrases: import 'phrases.jsonnet',
}[start];

original {
  dataset_reader: {
    type: if start == 'phrases' then 'phrases' else 'abstracts',
    token_indexers: original.dataset_reader.token_indexers,
  },
  validation_dataset_reader:: null,
  train_data_path: corpora.file('train.jsonl'),
  validation_data_path: corpora.file('dev.jsonl'),
  test_data_path:: null,
  model+: {
    initializer: { archive: start, keep_labels: true },
    extra_output_layers:: null,
    ranked_labels:: null,
    adversarial:: null,
  },
  data_loader+: { batch_size: 8 },
  trainer+: {
    num_epochs: 8,
    no_grad:: null,
    optimizer+: { lr: 1e-3 },
    validation_metric: if start == 'phrases' then ['+word_f1', '+close_f1'] else '+sentence_f1',
  },
}
