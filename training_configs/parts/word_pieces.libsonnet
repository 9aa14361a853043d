// A transformer's word-piece table, trained further, under a small CNN.
local base = import 'base.libsonnet';
local light = import 'light.libsonnet';
local pieces = base.encoder(base.minilm);

local table = { embedding_dim: 128, normalise: true, scale: 0.5 };

// PICO_VECTORS turns the word pieces into whole words with that file's vectors.
local embedding = if base.vectors == null then {
  dataset_reader+: {
    tokenizer: { type: 'word_pieces', model_name: pieces, fold_numbers: true },
    token_indexers: { tokens: { type: 'word_pieces' } },
  },
  model+: { embedder: { token_embedders: {
    tokens: table { type: 'word_pieces', model_name: pieces, pretrained_file: pieces },
  } } },
} else {
  model+: { embedder: { token_embedders: {
    tokens: table { type: 'word_vectors', pretrained_file: base.vectors },
  } } },
};

{
  embedding:: embedding,
  cnn(corpus, epochs)::
    light.layers(corpus, epochs, { type: 'multi_width_cnn', num_filters: 64 }) + embedding,
}
