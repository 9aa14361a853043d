// The baseline for `phrases`: allennlp-models' BiLSTM-CRF over BIO tags, a sentence at a time.
local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

base.experiment(corpora.ebm_nlp { reader: { type: 'phrase_tags' } }) + {
  dataset_reader+: { token_indexers: { tokens: base.word_indexer } },
  model: {
    type: 'crf_tagger',
    label_encoding: 'BIO',
    text_field_embedder: { token_embedders: {
      tokens: base.word_vectors { embedding_dim: 128, normalise: false, scale: 1 },
    } },
    encoder: { type: 'bilstm', input_size: 128, hidden_size: 96 },
    dropout: 0.3,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 64 } },
  trainer+: {
    num_epochs: 5,
    validation_metric: '+f1-measure-overall',
    optimizer: { type: 'adam', lr: 3e-3 },
    callbacks: [{ type: 'epoch_line', metrics: ['accuracy', 'f1-measure-overall'] }],
  },
}
