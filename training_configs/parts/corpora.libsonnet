// Where each corpus is, and how to read it. PICO_DATA names the folder that holds them.
local folder = std.extVar('PICO_DATA');
local github = 'https://raw.githubusercontent.com/';

// A file under PICO_DATA. Without that: its public URL if it has one, else under ./data.
local file(path, url=null) =
  if folder != '' then folder + '/' + path else if url != null then url else 'data/' + path;

local splits(path, url=null) = {
  [split]: file(path % split, if url != null then url % split)
  for split in ['train', 'dev', 'test']
};

local roles = ['BACKGROUND', 'OBJECTIVE', 'METHODS', 'RESULTS', 'CONCLUSIONS'];
local pico = ['A', 'P', 'I', 'O', 'M', 'R', 'C'];

{
  file: file,

  nicta: splits(
    'nicta_piboso/%s.txt',
    github + 'jind11/HSLN-Joint-Sentence-Classification/master/data/nicta_piboso/%s_clean.txt'
  ) + {
    reader: {
      type: 'pubmed_rct',
      labels: ['background', 'population', 'intervention', 'outcome', 'study design', 'other'],
      normalisation: { pretokenised: true },
    },
    heading_map: 'nicta',
  },

  nicta_multilabel: self.nicta + splits('nicta_piboso/multilabel/%s.jsonl') + {
    reader+: { type: 'jsonl' },
  },

  // Both published forms will do: the reader turns numbers into @ either way.
  pubmed_20k: splits(
    'pubmed_20k_rct/%s.txt',
    github + 'Franck-Dernoncourt/pubmed-rct/master/PubMed_20k_RCT/%s.txt'
  ) + {
    reader: {
      type: 'pubmed_rct',
      labels: roles,
      normalisation: { pretokenised: true, numbers_as_at: true, ascii_only: true },
    },
    heading_map: 'roles',
  },

  pubmed_pico: splits(
    'pubmed_pico/PICO_%s.txt',
    github + 'jind11/PubMed-PICO-Detection/master/splitted/PICO_%s.txt'
  ) + {
    reader: {
      type: 'pubmed_pico',
      labels: pico,
      normalisation: { pretokenised: true, numbers_as_at: true },
    },
    heading_map: 'pico',
  },

  headed_roles: splits('headed_roles/%s.txt') + {
    reader: { type: 'pubmed_rct', labels: roles },
    heading_map: 'roles',
  },

  headed_pico: splits('headed_pico/%s.txt') + {
    reader: { type: 'pubmed_pico', labels: pico },
    heading_map: 'pico',
  },

  csabstruct: splits(
    'csabstruct/%s.jsonl',
    github + 'allenai/sequential_sentence_classification/master/data/CSAbstruct/%s.jsonl'
  ) + {
    reader: { type: 'jsonl', labels: ['background', 'objective', 'method', 'result', 'other'] },
    heading_map: 'csabstruct',
  },

  biorc800: splits('biorc800/%s.jsonl'),
  biorc800_as_pico: {
    BACKGROUND: ['A'],
    OBJECTIVE: ['A'],
    METHODS: ['P', 'I', 'O', 'M'],
    RESULTS: ['R'],
    CONCLUSIONS: ['C'],
    OTHER: [],
  },
  ebm_nlp: splits('ebm_nlp/%s.jsonl'),
  ebm_nlp_mod: splits('ebm_nlp_mod/%s.jsonl'),
  pico_ad: splits('pico_ad/%s.jsonl'),
  pico_corpus: splits('pico_corpus/%s.jsonl'),
  structured_abstracts: splits('structured_abstracts/%s.jsonl'),
  // PICO_RUNS names the folder where the bundled models are rebuilt.
  runs: if std.extVar('PICO_RUNS') != '' then std.extVar('PICO_RUNS') else 'runs',
  // What `allennlp build-corpus` makes of structured_abstracts, in either scheme.
  built(scheme):: $.runs + '/corpora/' + scheme + '/train.jsonl',

  // Every dev and test file that a model trained on several corpora must keep out of.
  // structured_abstracts' cover those of the two headed corpora.
  held_out: [$.biorc800.dev] + [
    corpus[split]
    for corpus in [$.structured_abstracts, $.ebm_nlp, $.nicta, $.csabstruct]
    for split in ['dev', 'test']
  ],

  // The bundled models also keep out of those that phrases and facts are scored on.
  held_out_of_bundled: $.held_out + [
    file('evidence_inference/dev.jsonl'),
    file('study_types/dev.jsonl'),
    file('study_types/test.jsonl'),
  ] + [
    corpus[split]
    for corpus in [$.ebm_nlp_mod, $.pico_ad, $.pico_corpus]
    for split in ['dev', 'test']
  ],

  unlabelled: file('unlabelled/abstracts.jsonl'),
}
