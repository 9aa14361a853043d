local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

// With so little data, it pays to keep more of the pretrained table and to learn slowly.
light.cnn(corpora.nicta, epochs=10) + light.small_corpus + {
  model+: {
    embedder+: { token_embedders+: { tokens+: { embedding_dim: 256, scale: 0.5 } } },
    sentence_encoder+: { encoder+: { widths: [1, 2, 3], num_filters: 80 } },
    embedding_dropout: 0.4,
  },
  trainer+: { optimizer+: { lr: 1.5e-3 } },
}
