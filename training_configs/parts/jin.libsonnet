// Jin and Szolovits (2019), "Advancing PICO Element Detection in Biomedical Text via Deep Neural
// Networks", and the baselines of its tables. Table A3 gives the sizes, dropout, ε and λ. The
// paper gives no optimiser, epochs, vector size or number of contexts, so those are ours.
//
// The paper defines each size as that of a whole vector. So here every size is a total: over the
// CNN's three widths, or over both directions of an LSTM.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';

local bilstm(total) = { type: 'bilstm', hidden_size: total / 2 };
local cnn(total) = { type: 'multi_width_cnn', widths: [2, 3, 4], num_filters: total / 3 };

local table_a3 = {
  pubmed: {
    encoder: bilstm(100),
    attention_dim: 400,
    context_size: 100,
    dropout: 0.2,
    adversarial: { epsilon: 8, weight: 0.2 },
    virtual_adversarial: { epsilon: 4, weight: 0.05 },
    epochs: 10,
  },
  nicta: {
    encoder: cnn(150),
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
  local trained = base.experiment(corpus) + {
    trainer+: { num_epochs: paper.epochs, patience: 4, optimizer: { type: 'adam', lr: 3e-3 } },
  };
  local words = trained + base.words;
  {
    // On TF-IDF of words and word pairs, and the sentence's place in its abstract.
    logistic_regression: trained {
      dataset_reader+: { token_indexers: {} },
      model+: { embedder: { type: 'tf_idf' }, decoder: { type: 'softmax', hidden_dim: null } },
      trainer+: {
        num_epochs: 6,
        // A large eps keeps Adam from fitting rare terms as fast as common ones. The L2 penalty
        // shrinks as the corpus grows.
        optimizer+: { lr: 0.1, eps: 3e-2, weight_decay: if name == 'nicta' then 1e-3 else 4e-5 },
        learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
      },
    },

    mlp: words {
      model+: {
        sentence_encoder: { type: 'boe', averaged: true },
        decoder: { type: 'softmax', hidden_dim: 100 },
        dropout: paper.dropout,
      },
    },

    crf: self.logistic_regression { model+: { decoder+: { type: 'crf' } } },

    hsln: words {
      model+: {
        sentence_encoder: {
          type: 'pooled',
          encoder: paper.encoder,
          attention_dim: paper.attention_dim,
          num_contexts: 3,
        },
        contextualizer: bilstm(paper.context_size),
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
    dernoncourt: words {
      dataset_reader+: { token_indexers+: {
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
        contextualizer: bilstm(paper.context_size),
        decoder: { type: 'crf', hidden_dim: 100 },
        dropout: paper.dropout,
      },
    },
  }
