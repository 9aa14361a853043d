// The second stage of `phrases`: the short-phrase corpora, the doctors' answers, and trials that
// the first stage marked. A little of the other corpora keeps what they taught.
local bundled = import '../parts/bundled.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

(import 'phrases_start.jsonnet') + {
  train_data_path+: { h_marked: corpora.runs + '/corpora/marked_trials.jsonl' },
  dataset_reader+: { corpora+: {
    a_ebm_nlp_mod+: { repeat: 5 },
    b_pico_ad+: { repeat: 5 },
    c_ebm_comet+: { tenths: std.range(0, 2), weight: 0.5 },
    d_pico_corpus+: { tenths: std.range(0, 3), weight: 0.5 },
    e_evidence_inference+: { repeat: 2 },
    f_evidence_outcomes+: { tenths: [0, 1], weight: 0.5 },
    g_ebm_nlp+: { tenths: [0], weight: 0.5 },
    h_marked: { phrase_labels: { P: 'P', I: 'I', O: 'O' }, weight: 0.3, tenths: std.range(0, 6) },
  } },
  model+: {
    initializer: { archive: bundled.stage('phrases_start') },
    adversarial: { epsilon: 4, weight: 1 },
    dropout: 0.25,
    token_dropout: 0.1,
    ranking_weight: 0.07,
    edge_threshold: 0.2,
    thresholds: { P: 0.6, I: 0.5, O: 0.55 },
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 4e-3 } },
}
