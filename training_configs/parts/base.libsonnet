// What every sentence tagger's config shares. The trainer takes a GPU if there is one.
local setting(value, default) = if value != '' then value else default;

{
  // PICO_ENCODER swaps the transformer, and PICO_VECTORS the word vectors.
  encoder(default):: setting(std.extVar('PICO_ENCODER'), default),
  vectors:: setting(std.extVar('PICO_VECTORS'), null),
  minilm:: 'sentence-transformers/all-MiniLM-L6-v2',

  // Frozen word vectors, the bundled ones by default, and the indexer that they need.
  word_vectors:: { type: 'pretrained_vectors', pretrained_file: setting(std.extVar('PICO_VECTORS'), 'biomedical'), normalise: true },
  word_indexer:: { type: 'pretrained_vectors' },
  words:: {
    dataset_reader+: { token_indexers: { tokens: $.word_indexer } },
    model+: { embedder: { token_embedders: { tokens: $.word_vectors } } },
  },

  // An optimiser's parameter group. Adam moves a weight by about its learning rate a step, and
  // transition scores have to travel much further than other weights.
  faster_transitions:: [['decoder.transitions'], { lr: 5e-2 }],

  experiment(corpus):: {
    dataset_reader: corpus.reader,
    train_data_path: corpus.train,
    validation_data_path: corpus.dev,
    test_data_path: corpus.test,
    evaluate_on_test: true,
    datasets_for_vocab_creation: ['train'],
    model: { type: 'abstract_tagger', heading_map: corpus.heading_map },
    data_loader: { batch_size: 16, shuffle: true },
    validation_data_loader: { batch_size: 32 },
    trainer: {
      validation_metric: '+sentence_f1',
      grad_norm: 5.0,
      use_amp: 'auto',
      checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 500 },
      callbacks: [{ type: 'epoch_line' }],
    },
  },

  // A transformer's own learning rate, with warm-up and accumulated gradients.
  transformer_training(rate, epochs=4):: {
    data_loader+: { batch_size: 2 },
    validation_data_loader+: { batch_size: 16 },
    trainer+: {
      num_epochs: epochs,
      num_gradient_accumulation_steps: 2,
      optimizer: {
        type: 'adamw',
        lr: 1e-3,
        weight_decay: 0.01,
        parameter_groups: [[['transformer_model'], { lr: rate }]],
      },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
    },
  },

  // A fine-tuned transformer in the embedder slot. A sentence beyond its window is folded.
  fine_tuned(default_name, rate=2e-5, epochs=4)::
    local named = { type: 'pretrained_transformer', model_name: $.encoder(default_name) };
    $.transformer_training(rate, epochs) + {
      dataset_reader+: { tokenizer: named, token_indexers: { tokens: named { max_length: 512 } } },
      model+: { embedder: { token_embedders: { tokens: named { max_length: 512 } } } },
    },

  // Drops the abstracts of `files` from the training data.
  excluding(files):: {
    validation_dataset_reader: self.dataset_reader { unlabelled:: null, exclude:: null },
    dataset_reader+: { exclude: files },
  },

  // Adds unlabelled abstracts, less the dev and test ones, to a virtual adversarial config.
  unlabelled(corpus, path, ratio=1.0, limit=null):: $.excluding([corpus.dev, corpus.test]) + {
    dataset_reader+: { unlabelled: { path: path, ratio: ratio, limit: limit } },
  },
}
