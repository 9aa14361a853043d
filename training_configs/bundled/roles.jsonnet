// The second stage of `roles`: a short run from roles_start, with more weight on prose.
local bundled = import '../parts/bundled.libsonnet';

(import 'roles_start.jsonnet') + {
  dataset_reader+: { corpora+: {
    a_biorc800+: { repeat: 5 },
    // Authors often put their aim under "Background", and their background under "Objective".
    b_structured+: { tenths: std.range(0, 2), confusable: ['BACKGROUND', 'OBJECTIVE'] },
    c_nicta+: { tenths: std.range(0, 4) },
    d_csabstruct+: { tenths: [0, 1] },
  } },
  // The temperature is fitted on dev, where prose should count most.
  validation_dataset_reader+: { corpora+: { a_biorc800+: { repeat: 16 } } },
  model+: {
    initializer: { archive: bundled.start },
    adversarial: { epsilon: 12, weight: 1 },
    token_dropout: 0.2,
  },
  trainer+: { num_epochs: 1, optimizer+: { lr: 1.5e-3 } },
}
