// `minilm` with an encoder of five times the size, and averaged weights.
local base = import '../parts/base.libsonnet';

(import 'minilm.jsonnet') + base.fine_tuned('sentence-transformers/all-mpnet-base-v2', rate=5e-5) + {
  model+: { embedder+: { token_embedders+: { tokens+: {
    transformer_kwargs: { attention_probs_dropout_prob: 0 },
  } } } },
  data_loader+: { batch_size: 4 },
  trainer+: {
    num_gradient_accumulation_steps: 1,
    // All layers share the position bias, so training it would take gradients to the lowest.
    no_grad: [
      'transformer_model.embeddings',
      'transformer_model.encoder.layer.[0-3]\\.',
      'relative_attention_bias',
    ],
    optimizer+: { lr: 2e-3 },
    moving_average: { type: 'exponential', decay: 0.99 },
  },
}
