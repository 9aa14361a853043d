// Jin and Szolovits (2019), "Advancing PICO Element Detection in Biomedical Text via Deep Neural
// Networks", and the baselines of its tables. Table A3 gives the sizes, dropout, ε and λ. The
// paper gives no optimiser, epochs, vector size or number of contexts, so those are ours.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';

local table_a3 = {
  pubmed: {
    encoder: { type: 'bilstm', hidden_size: 100 },
    attention_dim: 400,
    context_size: 100,
    dropout: 0.2,
    adversarial: { epsilon: 8, weight: 0.2 },
    virtual_adversarial: { epsilon: 4, weight: 0.05 },
    epochs: 10,
  },
  nicta: {
    encoder: { type: 'multi_width_cnn', widths: [2, 3, 4], num_filters: 50 },  // 150 in all
    attention_dim: 50,
    context_size: 200,
    dropout: 0.4,
    adversarial: { epsilon: 4, weight: 0.3 },
    virtual_adversarial: { epsilon: 4, weight: 0.3 },
    epochs: 20,
  },
};

function(name)
  local corpus = corpora[name];
  local paper = if name == 'nicta' then table_a3.nicta else table_a3.pubmed;
  local words(size=200, vectors=base.vectors) = base.experiment(corpus) + {
    model+: { embedder: { token_embedders: {
      tokens: { type: 'word_vectors', embedding_dim: size, pretrained_file: vectors },
    } } },
    trainer+: { num_epochs: paper.epochs, patience: 4, optimizer: { type: 'adam', lr: 3e-3 } },
  };
  {
    // A sum of trainable vectors under a linear layer is a linear model of word counts.
    logistic_regression: words(size=32, vectors=null) + {
      model+: {
        embedder+: { token_embedders+: { tokens+: { scale: 0.01 } } },
        sentence_encoder: { type: 'boe' },
        decoder: { type: 'softmax', hidden_dim: null },
      },
    },

    mlp: words() + {
      model+: {
        sentence_encoder: { type: 'boe', averaged: true },
        decoder: { type: 'softmax', hidden_dim: 100 },
        dropout: paper.dropout,
      },
    },

    crf: self.logistic_regression { model+: { decoder+: { type: 'crf' } } },

    hsln: words() + {
      model+: {
        embedder+: { token_embedders+: { tokens+: { normalise: true } } },
        sentence_encoder: {
          type: 'pooled',
          encoder: paper.encoder,
          attention_dim: paper.attention_dim,
          num_contexts: 3,
        },
        contextualizer: { type: 'bilstm', hidden_size: paper.context_size },
        decoder: { type: 'crf', hidden_dim: 100 },
        dropout: paper.dropout,
        embedding_dropout: paper.dropout,
      },
    },

    // Their 2018 system: no layer over the sentences but the CRF.
    bilstm_crf: self.hsln {
      model+: { sentence_encoder+: { encoder: table_a3.pubmed.encoder }, contextualizer: null },
    },

    // Dernoncourt et al. (2016): characters and words, and a label-sequence layer.
    dernoncourt: words(size=300) + {
      dataset_reader+: { token_indexers: {
        tokens: { type: 'single_id', lowercase_tokens: true },
        characters: { type: 'characters', min_padding_length: 1 },
      } },
      model+: {
        embedder+: { token_embedders+: { characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 25, vocab_namespace: 'token_characters' },
          encoder: { type: 'lstm', input_size: 25, hidden_size: 25, bidirectional: true },
        } } },
        sentence_encoder: {
          type: 'pooled',
          encoder: { type: 'bilstm', hidden_size: 100 },
          pooling: 'last',
        },
        decoder: { type: 'crf', hidden_dim: 100 },
        dropout: 0.5,
        embedding_dropout: 0.5,
      },
    },

    adversarial: self.hsln { model+: { adversarial: paper.adversarial } },
    virtual: self.hsln { model+: { virtual_adversarial: paper.virtual_adversarial } },
    both: self.adversarial { model+: { virtual_adversarial: paper.virtual_adversarial } },
    unlabelled(count):: self.both + base.unlabelled(corpus, corpora.unlabelled, limit=count),

    bert(model_name):: base.experiment(corpus) + base.fine_tuned(model_name) + {
      model+: {
        sentence_encoder: { type: 'cls_pooler' },
        contextualizer: { type: 'bilstm', hidden_size: paper.context_size },
        decoder: { type: 'crf', hidden_dim: 100 },
        dropout: paper.dropout,
      },
    },
  }
