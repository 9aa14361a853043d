// `minilm` with an encoder of five times the size, and averaged weights. It wants a GPU.
local base = import '../parts/base.libsonnet';

(import 'minilm.jsonnet') + base.fine_tuned('sentence-transformers/all-mpnet-base-v2', rate=5e-5) + {
  data_loader+: { batch_size: 4 },
  trainer+: {
    num_gradient_accumulation_steps: 1,
    no_grad: ['transformer_model.embeddings'],
    moving_average: { type: 'exponential', decay: 0.99 },
  },
}
