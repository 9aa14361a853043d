// Continues the encoder PICO_ENCODER on the abstracts in PICO_TEXT, a file or a folder.
// The result is the run's `encoder` folder.
local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local encoder = base.encoder(base.minilm);
local text = if std.extVar('PICO_TEXT') != '' then std.extVar('PICO_TEXT') else corpora.unlabelled;

{
  dataset_reader: { type: 'plain_abstracts', model_name: encoder, max_length: 512, part: 'train' },
  validation_dataset_reader: self.dataset_reader { part: 'dev', max_instances: 2000 },
  train_data_path: text,
  validation_data_path: text,
  vocabulary: { type: 'empty' },
  model: { type: 'masked_language_model', model_name: encoder },
  // The text is streamed, so an epoch is a number of steps. Every DDP worker takes that many.
  data_loader: {
    batch_sampler: { type: 'bucket', batch_size: 32, sorting_keys: ['token_ids'] },
    max_instances_in_memory: 8192,
    batches_per_epoch: 1000,
  },
  validation_data_loader: { batch_size: 32 },
  trainer: {
    num_epochs: 10,
    validation_metric: '-masked_loss',
    optimizer: {
      type: 'adamw',
      lr: 1e-4,
      weight_decay: 0.01,
      parameter_groups: [[['bias', '[Nn]orm'], { weight_decay: 0 }]],
    },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.06 },
    grad_norm: 1.0,
    use_amp: 'auto',
    // AllenNLP's check refuses a bias before a normalisation, which RoBERTa's output layer has.
    run_confidence_checks: false,
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 500 },
    callbacks: [
      { type: 'epoch_line', metrics: ['masked_loss', 'masked_accuracy'] },
      { type: 'save_encoder' },
    ],
  },
}
