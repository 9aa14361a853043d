// Fine-tuned MiniLM. Its embeddings and two lowest layers stay fixed, which saves a third of the time.
local base = import '../parts/base.libsonnet';
local mean_pooled = import '../parts/mean_pooled.libsonnet';

mean_pooled(base.minilm, rate=1.2e-4, epochs=5, frozen=['transformer_model.encoder.layer.[01]\\.'])
