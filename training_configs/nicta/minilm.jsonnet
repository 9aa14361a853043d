// Fine-tuned MiniLM. Its embeddings and two lowest layers stay fixed, which saves a third of the time.
local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

base.experiment(corpora.nicta) + base.fine_tuned(base.minilm, rate=1.2e-4, epochs=5) + {
  model+: {
    embedder+: { token_embedders+: { tokens+: {
      transformer_kwargs: { attention_probs_dropout_prob: 0 },
    } } },
    sentence_encoder: { type: 'boe', averaged: true },
    contextualizer: { type: 'bilstm', hidden_size: 128 },
    decoder: { type: 'semi_crf', sentence_scores: true },
    dropout: 0.15,
  },
  data_loader+: { batch_size: 4 },
  trainer+: {
    num_gradient_accumulation_steps: 1,
    no_grad: ['transformer_model.embeddings', 'transformer_model.encoder.layer.[01]\\.'],
    optimizer+: { lr: 2e-3 },
    validation_metric: ['+sentence_f1', '+span_f1'],
  },
}
