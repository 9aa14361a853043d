(import 'light.jsonnet') + { model+: { adversarial: { epsilon: 4, weight: 0.3 } } }
