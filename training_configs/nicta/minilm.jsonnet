local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

base.experiment(corpora.nicta) + base.fine_tuned(base.minilm, rate=1e-4, epochs=3) + {
  model+: {
    sentence_encoder: { type: 'boe', averaged: true },
    contextualizer: { type: 'bilstm', hidden_size: 128 },
    decoder: { type: 'crf', hidden_dim: 100 },
    dropout: 0.2,
  },
}
