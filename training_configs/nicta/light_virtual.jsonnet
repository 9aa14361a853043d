(import 'light.jsonnet') + { model+: { virtual_adversarial: { epsilon: 4, weight: 0.3 } } }
