// Yamada et al. (2020), "Sequential Span Classification with Neural Semi-Markov CRFs for
// Biomedical Abstracts", and its baselines. Section 3.3 gives the batch size, the hidden size and
// SGD's learning rate. Tables 6 and 7 give the epochs; NICTA's are means over folds, rounded.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';

function(name)
  local text_only = base.experiment(corpora[name]) + { dataset_reader+: { token_indexers: {} } };
  local batch_size = 30;
  local epochs = if name == 'nicta' then { semi_crf: 99, crf: 19 } else { semi_crf: 60, crf: 30 };
  local frozen(decoder, num_epochs) = text_only {
    model+: {
      embedder: {
        type: 'frozen_transformer',
        model_name: base.encoder('bionlp/bluebert_pubmed_uncased_L-12_H-768_A-12'),
        layer: -2,
        // Ours. It only rescales the BiLSTM's input, but without it SGD cannot learn from MiniLM.
        standardise: true,
      },
      // Table 5 counts 328,872 parameters, so the hidden size of 100 is both directions together.
      contextualizer: { type: 'bilstm', hidden_size: 50 },
      decoder: decoder,
    },
    data_loader+: { batch_size: batch_size },
    trainer+: {
      num_epochs: num_epochs,
      // The paper's objective sums over abstracts and our loss is their mean, so its rate of
      // 0.01 is scaled by the batch size.
      optimizer: { type: 'sgd', lr: 0.01 * batch_size },
    },
  };
  {
    semi_crf: frozen({ type: 'semi_crf' }, epochs.semi_crf),
    bilstm_crf: frozen({ type: 'bi_crf', hidden_dim: null }, epochs.crf),

    // Cohan et al. (2019): no contextualizer and no CRF.
    cohan: text_only + base.transformer_training(2e-5) + {
      model+: {
        embedder: {
          type: 'joint_transformer',
          model_name: base.encoder('allenai/scibert_scivocab_uncased'),
        },
        decoder: { type: 'softmax', hidden_dim: null },
        dropout: 0.1,
      },
    },
  }
