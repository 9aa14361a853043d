// Our tuned light models: frozen word vectors under a small CNN or BiLSTM.
local base = import 'base.libsonnet';

// Everything but the embedder.
local layers(corpus, epochs, encoder) = base.experiment(corpus) + {
  model+: {
    sentence_encoder: { type: 'pooled', encoder: encoder, attention_dim: 48, num_contexts: 3 },
    contextualizer: { type: 'bilstm', hidden_size: 100 },
    decoder: { type: 'crf', hidden_dim: 100 },
    dropout: 0.3,
    embedding_dropout: 0.2,
    token_dropout: 0.1,
  },
  trainer+: {
    num_epochs: epochs,
    optimizer: {
      type: 'adamw',
      lr: 3e-3,
      weight_decay: 0.01,
      parameter_groups: [base.faster_transitions],
    },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
  },
};

local light(corpus, epochs, encoder) = layers(corpus, epochs, encoder) + base.words + {
  model+: {
    sentence_encoder+: { pooling: ['attention', 'max'] },
    contextualizer+: { skip: true },
    embedding_dropout: 0.1,
  },
};

{
  layers:: layers,
  embedding:: base.words,

  // For under a thousand abstracts: smaller batches.
  small_corpus:: {
    data_loader+: { batch_size: 8 },
    // On a dev set this small, the sum of both scores is the steadier guide.
    trainer+: { validation_metric: ['+sentence_f1', '+span_f1'] },
  },

  cnn(corpus, epochs):: light(corpus, epochs, { type: 'multi_width_cnn', num_filters: 64 }),
  rnn(corpus, epochs):: light(corpus, epochs, { type: 'bilstm', hidden_size: 96 }),
}
