// The second stage of `phrases`: mostly the short-phrase corpora. A little of the others keeps
// what it knows of the sentences that those leave out.
local bundled = import '../parts/bundled.libsonnet';

(import 'phrases_start.jsonnet') + {
  dataset_reader+: { corpora+: {
    a_ebm_nlp_mod+: { repeat: 4 },
    b_pico_ad+: { repeat: 4 },
    c_ebm_comet+: { tenths: std.range(0, 2), weight: 0.5 },
    d_pico_corpus+: { tenths: [0, 1], weight: 0.5 },
    f_evidence_outcomes+: { tenths: [0, 1], weight: 0.5 },
    g_ebm_nlp+: { tenths: [0], weight: 0.5 },
  } },
  model+: { initializer: { archive: bundled.stage('phrases_start') }, dropout: 0.3, token_dropout: 0.1 },
  trainer+: { num_epochs: 3, optimizer+: { lr: 2e-3 } },
}
