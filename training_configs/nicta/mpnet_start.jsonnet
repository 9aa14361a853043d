// `mpnet` on other corpora, in the PICO scheme. `mpnet_extra` goes on from it.
local corpora = import '../parts/corpora.libsonnet';

(import 'mpnet.jsonnet') + {
  local reader = super.dataset_reader + {
    type: 'mixed',
    labels: corpora.headed_pico.reader.labels,
  },
  dataset_reader: reader {
    corpora: { a_biorc800: { label_map: corpora.biorc800_as_pico } },
    exclude: corpora.held_out,
  },
  validation_dataset_reader: reader,
  train_data_path: {
    a_biorc800: corpora.biorc800.train,
    b_headed: corpora.headed_pico.train,
  },
  validation_data_path: corpora.headed_pico.dev,
  test_data_path:: null,
  evaluate_on_test: false,
  model+: { heading_map: corpora.headed_pico.heading_map },
  data_loader+: { batch_size: 8 },
  trainer+: { num_epochs: 1 },
}
