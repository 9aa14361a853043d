// Our tuned light models: a transformer's word-piece table under a small CNN or BiLSTM.
local base = import 'base.libsonnet';
local pieces = base.encoder(base.minilm);

local table = { embedding_dim: 128, normalise: true, scale: 0.5 };

// PICO_VECTORS turns the word pieces into whole words with that file's vectors.
local embedding = if base.vectors == null then {
  dataset_reader+: {
    tokenizer: { type: 'word_pieces', model_name: pieces, fold_numbers: true },
    token_indexers: { tokens: { type: 'word_pieces' } },
  },
  model+: { embedder: { token_embedders: {
    tokens: table { type: 'word_pieces', model_name: pieces, pretrained_file: pieces },
  } } },
} else {
  model+: { embedder: { token_embedders: {
    tokens: table { type: 'word_vectors', pretrained_file: base.vectors },
  } } },
};

local light(corpus, epochs, encoder) = base.experiment(corpus) + embedding + {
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

{
  embedding:: embedding,

  // For under a thousand abstracts: more dropout, and a table that moves less.
  small_corpus:: {
    model+: {
      embedder+: { token_embedders+: { tokens+: { scale: 1.0 } } },
      dropout: 0.5,
      embedding_dropout: 0.3,
      token_dropout: 0.15,
    },
    data_loader+: { batch_size: 8 },
    // On a dev set this small, the sum of both scores is the steadier guide.
    trainer+: { validation_metric: ['+sentence_f1', '+span_f1'] },
  },

  cnn(corpus, epochs):: light(corpus, epochs, { type: 'multi_width_cnn', num_filters: 64 }),
  rnn(corpus, epochs):: light(corpus, epochs, { type: 'bilstm', hidden_size: 96 }),
}
