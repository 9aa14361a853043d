local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local biorc800 = { [label]: [label] for label in corpora.headed_roles.reader.labels } + { OTHER: [] };

bundled.model(
  corpora.headed_roles,
  epochs=4,
  train={
    a_biorc800: bundled.prose_train { label_map: biorc800, repeat: 4 },
    b_structured: { path: corpora.built('roles') },
    c_nicta: { path: corpora.nicta.train, label_map: {
      background: ['BACKGROUND', 'OBJECTIVE'],
      population: ['OBJECTIVE', 'METHODS', 'RESULTS'],
      intervention: ['OBJECTIVE', 'METHODS'],
      outcome: ['METHODS', 'RESULTS', 'CONCLUSIONS'],
      'study design': ['OBJECTIVE', 'METHODS'],
      other: [],
    } },
    d_csabstruct: { path: corpora.csabstruct.train, label_map: {
      background: ['BACKGROUND'],
      objective: ['OBJECTIVE'],
      method: ['METHODS'],
      result: ['RESULTS', 'CONCLUSIONS'],
      other: [],
    } },
  },
  dev={
    a_biorc800: bundled.prose_dev { label_map: biorc800, repeat: 4 },
    b_headed: { path: corpora.headed_roles.dev },
  },
) + { model+: { adversarial: { epsilon: 8, weight: 1 } } }
