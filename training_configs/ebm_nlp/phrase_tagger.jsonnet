// Long P, I and O phrases, from EBM-NLP alone.
local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local pieces = import '../parts/word_pieces.libsonnet';

base.experiment(corpora.ebm_nlp { reader: { type: 'phrases' }, heading_map: null }) + pieces.embedding
+ base.excluding(corpora.held_out) + {
  evaluate_on_test: false,
  model+: {
    type: 'phrase_tagger',
    heading_map:: null,
    encoder: { type: 'bilstm', hidden_size: 96 },
    contextualizer: { type: 'bilstm', hidden_size: 48 },
    dropout: 0.25,
    token_dropout: 0.08,
    thresholds: { P: 0.4, I: 0.4, O: 0.4 },
  },
  data_loader+: { batch_size: 12 },
  trainer+: {
    num_epochs: 6,
    validation_metric: '+word_f1',
    optimizer: { type: 'adamw', lr: 4e-3, weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
    callbacks: [{ type: 'epoch_line', metrics: ['word_f1', 'phrase_f1'] }],
  },
}
