"""Read pretrained vectors: word-vector files, and a transformer's embedding table."""

from collections.abc import Container
from pathlib import Path

import numpy
import torch
from allennlp.common.file_utils import cached_path

from pico_allen import hub_files
from pico_allen.errors import InputError
from pico_allen.vectors.word2vec import read_entries

_TABLE_NAMES = (
    "word_embeddings.weight",
    "tok_embeddings.weight",
    "embed_tokens.weight",
    "wte.weight",
    "shared.weight",
)


def read_word_vectors(path: str, wanted: Container[str]) -> dict[str, numpy.ndarray]:
    """
    The vectors of the `wanted` words, from a word2vec, GloVe or fastText file.

    Text and word2vec's binary form are told apart by content, and either may be gzipped. A word
    that the file has only with capitals also serves its lower-case form.
    """
    vectors: dict[str, numpy.ndarray] = {}
    entries = read_entries(local_path(path), lambda word: word in wanted or word.lower() in wanted)
    for word, vector in entries:
        if word in wanted:
            vectors[word] = vector
        vectors.setdefault(word.lower(), vector)
    vectors = {word: vector for word, vector in vectors.items() if word in wanted}
    if not vectors:
        raise InputError("has no vector for any word of the corpus", path)
    return vectors


def local_path(path: str) -> str:
    """A vector file on this machine. One at a URL is downloaded, once."""
    try:
        return str(cached_path(path))
    except OSError as error:
        raise InputError(f"cannot be read as word vectors: {error}", path) from None


def read_embedding_table(model_name: str) -> torch.Tensor:
    """A transformer's input embeddings, read from its weight files without building it."""
    from safetensors import safe_open

    folder = Path(hub_files.locate(model_name, weights=True))
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, framework="pt") as weights:
            for name in filter(lambda name: name.endswith(_TABLE_NAMES), weights.keys()):
                return weights.get_tensor(name).float()
    for file in sorted(folder.glob("pytorch_model*.bin")):
        for name, tensor in torch.load(file, map_location="cpu", weights_only=True).items():
            if name.endswith(_TABLE_NAMES):
                return tensor.float()
    raise InputError("has no embedding table among its weights", model_name)
