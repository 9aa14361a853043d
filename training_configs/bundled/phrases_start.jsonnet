// The first stage of `phrases`: every phrase corpus at once, each guideline on its own output layer.
local base = import '../parts/base.libsonnet';
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

local ranked_labels = ['intervention', 'comparator', 'outcome'];
local short = { phrase_labels: { P: 'P', I: 'I', C: 'I', O: 'O' } };
local train = {
  a_ebm_nlp_mod: short { path: corpora.ebm_nlp_mod.train, repeat: 3 },
  b_pico_ad: short { path: corpora.pico_ad.train, repeat: 3 },
  // The short-phrase corpora stop after the methods, so this one teaches the outcomes in results.
  c_ebm_comet: { path: corpora.file('outcomes/ebm_comet.jsonl'), phrase_labels: { O: 'O' }, output_layer: 1 },
  d_pico_corpus: { path: corpora.pico_corpus.train, output_layer: 2, phrase_labels: {
    eligibility: 'P',
    intervention: 'I',
    control: 'I',
    outcome: 'O',
    'outcome-Measure': 'O',
  }, answers: { intervention: 'intervention', comparator: 'control' } },
  // It has no test split, so its dev set serves as one, and the last tenth here is for choosing.
  e_evidence_inference: {
    path: corpora.file('evidence_inference/train.jsonl'),
    tenths: std.range(0, 8),
    hold_out_rest: true,
    phrase_labels: {},
    answers: { [label]: label + 's' for label in ranked_labels },
  },
  f_evidence_outcomes: { path: corpora.file('outcomes/evidence_outcomes.jsonl'), phrase_labels: { O: 'O' }, output_layer: 4 },
  g_ebm_nlp: { path: corpora.ebm_nlp.train, phrase_labels: { P: 'P', I: 'I', O: 'O' }, output_layer: 3 },
};
local dev = {
  a_ebm_nlp_mod: short { path: corpora.ebm_nlp_mod.dev },
  b_pico_ad: short { path: corpora.pico_ad.dev },
};

base.experiment({
  reader: { type: 'mixed_phrases' },
  train: bundled.paths(train),
  dev: bundled.paths(dev),
  test: null,
  heading_map: null,
}) + base.words + bundled.steady + {
  local reader = super.dataset_reader,
  dataset_reader+: { corpora: bundled.uses(train), exclude: corpora.held_out_of_bundled, ranked_labels: ranked_labels },
  validation_dataset_reader: reader { corpora: bundled.uses(dev) },
  test_data_path:: null,
  evaluate_on_test: false,
  model+: {
    type: 'phrase_tagger',
    heading_map:: null,
    encoder: { type: 'bilstm', hidden_size: 96 },
    contextualizer: { type: 'bilstm', hidden_size: 48 },
    dropout: 0.2,
    token_dropout: 0.05,
    word_clues: true,
    noun_phrases: true,
    edge_threshold: 0.3,
    thresholds: { P: 0.6, I: 0.6, O: 0.6 },
    extra_output_layers: 4,
    hidden_dim: 128,
    ranked_labels: ranked_labels,
  },
  trainer+: {
    num_epochs: 5,
    optimizer: { type: 'adamw', lr: 5e-3, weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
    callbacks: [{ type: 'epoch_line', metrics: ['word_f1_P', 'word_f1_I', 'word_f1_O', 'close_f1'] }],
  },
}
