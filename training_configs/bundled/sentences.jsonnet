// The second stage of `roles` and `pico`: an adversarial run, with more weight on the corpora that
// people labelled and on those that tell P, I and O apart.
local bundled = import '../parts/bundled.libsonnet';

(import 'sentences_start.jsonnet') + {
  dataset_reader+: {
    corpora+: { c_structured+: { tenths: [0, 1] } },
    cuts: { closing_label: 'CONCLUSIONS', ending: 0.15, section: 0.02, excerpt: 0.03 },
  },
  model+: {
    initializer: { archive: bundled.stage('sentences_start') },
    adversarial: { epsilon: 6, weight: 1 },
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 2e-3 } },
}
