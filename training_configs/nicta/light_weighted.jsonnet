// Each weight is the label's share of the training sentences to the power of -0.3, over outcome's.
(import 'light.jsonnet') + {
  model+: { class_weights: {
    background: 1.18,
    population: 1.74,
    intervention: 2.13,
    'study design': 2.97,
    other: 1.37,
  } },
}
