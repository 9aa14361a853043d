// `mpnet`, started from `mpnet_start`.
local corpora = import '../parts/corpora.libsonnet';

(import 'mpnet.jsonnet') + {
  model+: { initializer: { archive: corpora.runs + '/mpnet_start/seed_1' } },
  trainer+: { num_epochs: 2 },
}
