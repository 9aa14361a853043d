// The first stage of `roles` and `pico`. Its labels split both schemes' finest, so that it
// learns from every corpus at once.
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local aims = ['BACKGROUND', 'OBJECTIVE'];
local methods = ['P', 'I', 'O', 'M'];
local labels = aims + methods + ['RESULTS', 'CONCLUSIONS'];
local same = { [label]: [label] for label in labels };
local from_roles = same { METHODS: methods, OTHER: [] };
local from_pico = same { A: aims, R: ['RESULTS'], C: ['CONCLUSIONS'] };

bundled.model(
  corpora.headed_roles { reader+: { labels: labels }, heading_map: null },
  epochs=4,
  train={
    a_biorc800: bundled.prose_train { label_map: from_roles, repeat: 3 },
    b_headed_pico: { path: corpora.headed_pico.train, label_map: from_pico, repeat: 2 },
    // Authors often put their aim under "Background", and their background under "Objective".
    c_structured: { path: corpora.built('roles'), label_map: from_roles, confusable: aims },
    d_nicta: { path: corpora.nicta.train, label_map: {
      background: aims,
      population: ['OBJECTIVE', 'P', 'RESULTS'],
      intervention: ['OBJECTIVE', 'I'],
      outcome: ['O', 'RESULTS', 'CONCLUSIONS'],
      'study design': ['OBJECTIVE', 'M'],
      other: [],
    } },
  },
  dev={
    a_biorc800: bundled.prose_dev { label_map: from_roles },
    b_headed_pico: { path: corpora.headed_pico.dev, label_map: from_pico },
  },
)
