(import 'mpnet_extra.jsonnet') + { model+: { adversarial: { epsilon: 1, weight: 1 } } }
