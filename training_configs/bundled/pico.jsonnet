// The last stage of `pico`.
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local nicta = {
  background: ['A', 'C'],
  population: ['P'],
  intervention: ['I'],
  outcome: ['O', 'R', 'C'],
  'study design': ['M'],
  other: ['A', 'I', 'O', 'M', 'R', 'C'],
};

bundled.model(
  corpora.headed_pico,
  epochs=3,
  train={
    a_biorc800: bundled.prose_train { label_map: corpora.biorc800_as_pico },
    b_nicta: { path: corpora.nicta.train, label_map: nicta, repeat: 2 },
    c_headed: { path: corpora.headed_pico.train, repeat: 2 },
    d_ebm_nlp: {
      path: corpora.ebm_nlp.train,
      from_phrases: { labels: ['P', 'I', 'O'], always: ['A', 'R', 'C'], sparse: ['M'] },
      tenths: [0, 1],
    },
    e_structured: { path: corpora.built('pico'), tenths: [0] },
  },
  dev={
    a_nicta: { path: corpora.nicta.dev, label_map: nicta },
    b_headed: { path: corpora.headed_pico.dev },
  },
) + bundled.on_shared_encoder({ A: 'OBJECTIVE', R: 'RESULTS', C: 'CONCLUSIONS' }) + {
  model+: { dropout: 0.3, token_dropout: 0.1 },
}
