// The second stage of `roles`: a short adversarial run, with more weight on prose.
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local biorc800 = { [label]: [label] for label in corpora.headed_roles.reader.labels } + { OTHER: [] };

bundled.model(
  corpora.headed_roles,
  epochs=2,
  train={
    a_biorc800: bundled.prose_train { label_map: biorc800, repeat: 3 },
    b_structured: { path: corpora.built('roles'), tenths: [0], confusable: ['BACKGROUND', 'OBJECTIVE'] },
    c_nicta: { path: corpora.nicta.train, tenths: std.range(0, 4), label_map: {
      background: ['BACKGROUND', 'OBJECTIVE'],
      population: ['OBJECTIVE', 'METHODS', 'RESULTS'],
      intervention: ['OBJECTIVE', 'METHODS'],
      outcome: ['METHODS', 'RESULTS', 'CONCLUSIONS'],
      'study design': ['OBJECTIVE', 'METHODS'],
      other: [],
    } },
  },
  dev={
    // The temperature is fitted on dev, where prose should count most.
    a_biorc800: bundled.prose_dev { label_map: biorc800, repeat: 16 },
    b_headed: { path: corpora.headed_roles.dev, confusable: ['BACKGROUND', 'OBJECTIVE'] },
  },
  cuts={ closing_label: 'CONCLUSIONS', ending: 0.25, section: 0.05, excerpt: 0.1 },
) + {
  model+: {
    initializer: { archive: bundled.start('roles'), similar_labels: { METHODS: 'M' } },
    adversarial: { epsilon: 8, weight: 1 },
    dropout: 0.3,
    token_dropout: 0.1,
  },
  trainer+: { optimizer+: { lr: 1.5e-3 } },
}
