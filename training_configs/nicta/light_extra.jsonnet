// `light`, started from `light_start`.
local corpora = import '../parts/corpora.libsonnet';

(import 'light.jsonnet') + {
  model+: { initializer: { archive: corpora.runs + '/light_start/seed_1' } },
  trainer+: { num_epochs: 5, optimizer+: { lr: 2e-3 } },
}
