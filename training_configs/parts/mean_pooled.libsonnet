// A fine-tuned transformer on NICTA, with mean pooling, a BiLSTM and a semi-Markov CRF.
// Its embeddings stay fixed, and so do the weights that the patterns in `frozen` match.
local base = import 'base.libsonnet';
local corpora = import 'corpora.libsonnet';

function(encoder, rate, epochs, frozen)
  base.experiment(corpora.nicta) + base.fine_tuned(encoder, rate, epochs) + {
    model+: {
      embedder+: { token_embedders+: { tokens+: {
        transformer_kwargs: { attention_probs_dropout_prob: 0 },
      } } },
      sentence_encoder: { type: 'boe', averaged: true },
      contextualizer: { type: 'bilstm', hidden_size: 128 },
      decoder: { type: 'semi_crf', sentence_scores: true },
      dropout: 0.15,
    },
    data_loader+: { batch_size: 4 },
    trainer+: {
      num_gradient_accumulation_steps: 1,
      no_grad: ['transformer_model.embeddings'] + frozen,
      optimizer+: { lr: 2e-3 },
      validation_metric: ['+sentence_f1', '+span_f1'],
    },
  }
