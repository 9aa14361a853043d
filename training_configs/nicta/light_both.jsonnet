local virtual = import 'light_virtual.jsonnet';

(import 'light_adversarial.jsonnet') + {
  model+: { virtual_adversarial: virtual.model.virtual_adversarial },
}
