// `minilm` with an encoder of five times the size, and averaged weights.
local mean_pooled = import '../parts/mean_pooled.libsonnet';

mean_pooled(
  'sentence-transformers/all-mpnet-base-v2',
  rate=5e-5,
  epochs=4,
  // All layers share the position bias, so training it would take gradients to the lowest.
  frozen=['transformer_model.encoder.layer.[0-3]\\.', 'relative_attention_bias'],
) + { trainer+: { moving_average: { type: 'exponential', decay: 0.99 } } }
