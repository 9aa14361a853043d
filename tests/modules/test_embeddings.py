import gzip

import numpy
import pytest
import torch
from transformers import AutoModel

from pico_allen import InputError
from pico_allen.modules.embeddings import EmbeddingTable, WordPieceVectors
from pico_allen.modules.vector_files import read_word_vectors

VECTORS = {"Pain": [0.5, -1.0], "fell": [2.0, 0.25], "naïve": [1.0, 3.0], "unused": [7.0, 7.0]}
TEXT = "".join(f"{word} {x} {y} \n" for word, (x, y) in VECTORS.items()).encode()


def binary(ending):
    rows = (
        w.encode() + b" " + numpy.array(v, "<f4").tobytes() + ending for w, v in VECTORS.items()
    )
    return b"4 2\n" + b"".join(rows)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        b"4 2\n" + TEXT,
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
        binary(b"\n"),
        binary(b""),
    ],
    ids=["glove", "word2vec-or-fasttext", "windows", "binary", "binary-unbroken"],
)
def test_vector_files(content, compress, tmp_path):
    (tmp_path / "vectors").write_bytes(compress(content))
    found = read_word_vectors(str(tmp_path / "vectors"), {"pain", "fell", "naïve", "absent"})
    expected = {"pain": [0.5, -1.0], "fell": [2.0, 0.25], "naïve": [1.0, 3.0]}
    assert {word: vector.tolist() for word, vector in found.items()} == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nfell 1\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2\nfell 1 x\n", "line 2"),
        (binary(b"")[:-3], "vector 4: ends before"),
        (b"\xba\x16\x4f\x2f\x0c", r"give its \.vec file"),
        (b"3 2\nfell 1 2\n", "2 fewer vectors"),
        (b"fell 1 nan\n", "'fell' holds NaN"),
        (b"a 1 2\n", "no vector for any word"),
    ],
)
def test_bad_vector_files(content, message, tmp_path):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=f"vectors.*{message}"):
        read_word_vectors(str(tmp_path / "vectors"), {"fell"})


def test_normalisation_is_weighted_by_frequency():
    table = EmbeddingTable(embedding_dim=3, num_embeddings=9, normalise=True)
    corpus = torch.tensor([1] * 20 + [2, 2, 3, 4, 5])
    for batch in corpus.split(10):
        table.observe(batch)
    vectors = table(corpus).detach()
    torch.testing.assert_close(vectors.mean(0), torch.zeros(3), atol=1e-4, rtol=0)
    torch.testing.assert_close(vectors.var(0, correction=0), torch.ones(3), atol=1e-2, rtol=0)


def test_a_transformers_table_is_reduced_to_its_principal_components(tiny_encoder):
    original = AutoModel.from_pretrained(tiny_encoder).get_input_embeddings().weight.detach()
    reduced = WordPieceVectors(tiny_encoder, tiny_encoder, embedding_dim=4).weight.detach()
    components = torch.linalg.svd(original - original.mean(0), full_matrices=False).U[:, :4]
    cosines = torch.nn.functional.cosine_similarity(reduced, components, dim=0).abs()
    torch.testing.assert_close(cosines, torch.ones(4), atol=1e-3, rtol=0)
