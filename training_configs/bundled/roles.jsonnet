// The last stage of `roles`, with more weight on prose and on abstracts that lack a part.
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local biorc800 = { [label]: [label] for label in corpora.headed_roles.reader.labels } + { OTHER: [] };

bundled.model(
  corpora.headed_roles,
  epochs=2,
  train={
    a_biorc800: bundled.prose_train { label_map: biorc800, repeat: 3 },
    b_structured: { path: corpora.built('roles'), tenths: [2, 3, 4], confusable: ['BACKGROUND', 'OBJECTIVE'] },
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
  cuts={ closing_label: 'CONCLUSIONS', ending: 0.15, section: 0.05, excerpt: 0.1 },
) + bundled.on_shared_encoder({ METHODS: 'M' })
