"""Read pretrained vectors: word-vector files, and a transformer's embedding table."""

import gzip
from collections.abc import Container, Iterator
from io import BufferedIOBase, BufferedReader
from itertools import chain
from pathlib import Path

import numpy
import torch
from allennlp.common.file_utils import cached_path

from pico_allen import hub_files
from pico_allen.errors import InputError

_TABLE_NAMES = (
    "word_embeddings.weight",
    "tok_embeddings.weight",
    "embed_tokens.weight",
    "wte.weight",
    "shared.weight",
)
_FASTTEXT_MODEL = b"\xba\x16\x4f\x2f"


def read_word_vectors(path: str, wanted: Container[str]) -> dict[str, numpy.ndarray]:
    """
    The vectors of the `wanted` words, from a word2vec, GloVe or fastText file.

    Text and word2vec's binary form are told apart by content, and either may be gzipped. A word
    that the file has only with capitals also serves its lower-case form.
    """
    vectors: dict[str, numpy.ndarray] = {}
    try:
        with _open(path) as stream:
            for word, vector in _entries(stream, wanted):
                if not numpy.isfinite(vector).all():
                    raise InputError(f"the vector of {word!r} holds NaN or infinity")
                if word in wanted:
                    vectors[word] = vector
                vectors.setdefault(word.lower(), vector)
    except (OSError, EOFError) as error:
        raise InputError(f"cannot be read as word vectors: {error}", path) from None
    except InputError as error:
        raise error.at(path) from None
    vectors = {word: vector for word, vector in vectors.items() if word in wanted}
    if not vectors:
        raise InputError("has no vector for any word of the corpus", path)
    return vectors


def _open(path: str) -> BufferedReader | gzip.GzipFile:
    local = cached_path(path)
    with open(local, "rb") as stream:
        compressed = stream.read(2) == b"\x1f\x8b"
    return gzip.open(local) if compressed else open(local, "rb")


def _entries(
    stream: BufferedReader | gzip.GzipFile, wanted: Container[str]
) -> Iterator[tuple[str, numpy.ndarray]]:
    first = stream.readline().removeprefix(b"\xef\xbb\xbf")
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError("is a fastText model; give its .vec file")
    header = first.split()
    if len(header) != 2 or not all(map(bytes.isdigit, header)):
        yield from _text_entries(chain([first], stream), len(header) - 1, 1, wanted)
        return
    count, size = map(int, header)
    start = stream.tell()
    sample = stream.readline(64 * size + 1000).split()
    stream.seek(start)
    if len(sample) > 1 and b"".join(sample[-size:]).translate(None, b"0123456789.+-eE") == b"":
        yield from _text_entries(stream, size, 2, wanted, count)
    else:
        yield from _binary_entries(stream, count, size, wanted)


def _text_entries(
    lines: Iterator[bytes], size: int, first_line: int, wanted: Container[str], count: int = 0
) -> Iterator[tuple[str, numpy.ndarray]]:
    for number, line in enumerate(lines, start=first_line):
        if not line.strip():
            continue
        count -= 1
        # Splitting from the right keeps words that hold spaces, as some of GloVe's do.
        name, *values = line.rsplit(None, size)
        word = name.decode("utf-8", "replace")
        try:
            if len(values) != size or size < 1:
                raise ValueError
            if word in wanted or word.lower() in wanted:
                yield word, numpy.array(list(map(float, values)), dtype=numpy.float32)
        except ValueError:
            raise InputError(
                f"expected a word and {size} numbers", None, f"line {number}"
            ) from None
    if count > 0:
        raise InputError(f"has {count} fewer vectors than its first line says")


def _binary_entries(
    stream: BufferedIOBase, count: int, size: int, wanted: Container[str]
) -> Iterator[tuple[str, numpy.ndarray]]:
    for number in range(1, count + 1):
        name = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            name += byte
        values = stream.read(4 * size)
        if len(values) < 4 * size:
            raise InputError(f"ends before its {count} vectors do", None, f"vector {number}")
        word = name.lstrip(b"\n").decode("utf-8", "replace")
        if word in wanted or word.lower() in wanted:
            yield word, numpy.frombuffer(values, dtype="<f4")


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
