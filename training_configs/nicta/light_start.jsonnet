// `light` on headed_pico, with its labels read as NICTA's. `light_extra` goes on from it.
local corpora = import '../parts/corpora.libsonnet';

local as_nicta = {
  A: ['background'],
  P: ['population'],
  I: ['intervention'],
  O: ['outcome', 'other'],
  M: ['study design', 'other'],
  R: ['outcome'],
  C: ['outcome'],
};

(import 'light.jsonnet') + {
  validation_dataset_reader: corpora.nicta.reader { token_indexers: $.dataset_reader.token_indexers },
  dataset_reader+: {
    type: 'mixed',
    corpora: { headed: { label_map: as_nicta } },
    exclude: corpora.held_out,
  },
  train_data_path: { headed: corpora.headed_pico.train },
  test_data_path:: null,
  evaluate_on_test: false,
  data_loader+: { batch_size: 16 },
  trainer+: { num_epochs: 3 },
}
