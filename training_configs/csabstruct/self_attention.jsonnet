// A contextualizer from allennlp-models.
(import 'hsln_cnn.jsonnet') + {
  model+: { contextualizer: {
    type: 'stacked_self_attention',
    hidden_dim: 128,
    projection_dim: 128,
    feedforward_hidden_dim: 256,
    num_layers: 2,
    num_attention_heads: 4,
  } },
  trainer+: {
    optimizer+: { lr: 1e-3 },
    // That encoder skips this layer when it changes the size, and DDP waits for every gradient.
    no_grad: ['feedforward_layer_norm_0'],
  },
}
