// A trial of a few minutes on one CPU core.
(import 'masked_language_model.jsonnet') + {
  dataset_reader+: { max_length: 128 },
  validation_dataset_reader+: { max_instances: 200 },
  data_loader+: { batch_sampler+: { batch_size: 8 }, max_instances_in_memory: 512, batches_per_epoch: 40 },
  trainer+: { num_epochs: 4, optimizer+: { lr: 3e-4 } },
}
