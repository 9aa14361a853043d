// Semi-Markov CRFs for NICTA on vectors that are never trained.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';
local light = import 'light.libsonnet';

local mpnet = {
  type: 'frozen_transformer',
  model_name: base.encoder('sentence-transformers/all-mpnet-base-v2'),
  // Layer 8 of 12, which a linear model on dev data found best.
  layer: -5,
  pooling: 'mean',
  standardise: true,
};

local shared(epochs) = light.cnn(corpora.nicta, epochs) + light.small_corpus + {
  model+: {
    contextualizer+: { skip: false },
    decoder: { type: 'semi_crf', sentence_scores: true },
    dropout: 0.4,
  },
  trainer+: { optimizer+: { lr: 2e-3 } },
};

{
  with_words: shared(epochs=6) { model+: { sentence_features: mpnet } },
  alone: shared(epochs=10) {
    dataset_reader+: { token_indexers: {} },
    model+: { embedder: mpnet, sentence_encoder:: null, embedding_dropout:: null, token_dropout:: null },
    data_loader+: { batch_size: 16 },
  },
}
