// Fine-tunes the bundled model PICO_START on train.jsonl and dev.jsonl in the folder PICO_DATA.
local corpora = import '../parts/corpora.libsonnet';
local start = if std.extVar('PICO_START') != '' then std.extVar('PICO_START') else 'roles';
local original = {
  roles: import 'roles.jsonnet',
  // The bundled `pico` is on word pieces, and its archive has their table.
  pico: (import '../parts/word_pieces.libsonnet').cnn(corpora.headed_pico, 8) + {
    evaluate_on_test: false,
    model+: {
      embedder+: { token_embedders+: { tokens+: { pretrained_file:: null } } },
      decoder: { type: 'semi_crf', sentence_scores: true },
    },
  },
  phrases: import 'phrases.jsonnet',
}[start];

original {
  dataset_reader: {
    type: if start == 'phrases' then 'phrases' else 'abstracts',
    tokenizer: if start == 'pico' then original.dataset_reader.tokenizer,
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
  },
  data_loader+: { batch_size: 8 },
  trainer+: { num_epochs: 8, optimizer+: { lr: 1e-3 } },
}
