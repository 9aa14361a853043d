// Semi-Markov CRFs for NICTA on vectors that are never trained.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';
local light = import 'light.libsonnet';

local name = 'sentence-transformers/all-mpnet-base-v2';
local mpnet = {
  type: 'frozen_transformer',
  model_name: base.encoder(name),
  // MPNet's layer 8 of 12 was the best on dev. Another encoder gives its penultimate one.
  layer: if self.model_name == name then -5 else -2,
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
