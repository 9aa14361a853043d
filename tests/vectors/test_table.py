import subprocess
import sys

import numpy
import pytest

from pico_allen import InputError
from pico_allen.vectors import Vectors, load_vectors, split_words
from pico_allen.vectors.table import BUNDLED_FILE


def nearest(vectors, word, count=10):
    rows = vectors.rows()[: len(vectors.words)]
    cosines = rows @ vectors[word] / numpy.linalg.norm(rows, axis=1)
    return [vectors.words[at] for at in numpy.argsort(-cosines)[:count]]


def test_words_are_lower_case_with_one_digit_for_a_number():
    words = split_words("HbA1c fell by 1,204.5 mg (IL-6).")
    assert words == ["hba0c", "fell", "by", "0", "mg", "(", "il", "-", "0", ")", "."]


def test_the_bundled_vectors_are_small_and_know_medicine():
    assert BUNDLED_FILE.stat().st_size <= 10_000_000
    vectors = load_vectors()
    assert "pravastatin" in nearest(vectors, "Simvastatin")
    assert "randomized" in nearest(vectors, "randomised")
    numpy.testing.assert_array_equal(vectors["@"], vectors["12.5"])


@pytest.mark.parametrize(
    ("word", "like", "unlike"),
    [
        ("zorvelimumab", "infliximab", "arthritis"),
        ("quendofloxacin", "ciprofloxacin", "infliximab"),
        ("velbrectomy", "resection", "ciprofloxacin"),
    ],
)
def test_an_unknown_word_is_placed_by_its_spelling(word, like, unlike):
    vectors = load_vectors()
    assert word not in vectors
    rows = vectors.lookup([word, like, unlike])
    rows /= numpy.linalg.norm(rows, axis=1, keepdims=True)
    assert rows[0] @ rows[1] > max(0.3, rows[0] @ rows[2] + 0.1)


def test_loading_needs_neither_torch_nor_gensim():
    code = (
        "import sys; from pico_allen.vectors import load_vectors; load_vectors()['newmab'];"
        "assert not {'torch', 'gensim', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_compact_form_is_close_and_survives_saving(tmp_path):
    words = ["pain", "gain", "main", "paint", "naïve"]
    original = numpy.random.default_rng(0).normal(size=(5, 7)).astype(numpy.float32)
    Vectors.from_words(words, original).save(tmp_path / "v.npz")
    vectors = load_vectors(tmp_path / "v.npz")
    assert vectors.words == words
    numpy.testing.assert_allclose(vectors.lookup(words), original - original.mean(0), atol=0.03)
    assert vectors["rain"].any()
    assert not vectors["ψ"].any()
    assert vectors.lookup([]).shape == (0, 7)


def test_a_foreign_file_is_folded_and_cut(tmp_path, caplog):
    lines = ["Pain 9 9", "new_york-city 1 1", "12 3 0", "pain -3 0", "7 5 5", "rare 1 2"]
    (tmp_path / "v.txt").write_text("\n".join(lines))
    vectors = load_vectors(tmp_path / "v.txt", most_words=2)
    assert vectors.words == ["pain", "0"]
    numpy.testing.assert_allclose(vectors.lookup(["PAIN", "400"]), [[-3, 0], [3, 0]], rtol=1e-6)
    assert "passed over 1 entries" in caplog.text
    assert "left 1 more" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"a 1 2\nb 1 2 3\n", "line 2: expected a word and 2 numbers.* has 3"),
        ("v.txt", b"2 3\na 1 2\nb 1 2\n", "line 2: expected a word and 3 numbers.* has 2"),
        ("v.txt", b"a,1,2\nb,1,2\n", "line 1: expected a word and its numbers"),
        ("v.txt", b"2 0\na\nb\n", "line 1: .*no dimensions"),
        ("v.txt", b"a 1 2\n", "fewer than two words"),
        ("v.txt", b"\n", "is empty"),
        ("v.txt", "a 1 2\n".encode("utf-16"), "UTF-16"),
        ("v.gz", b"\x1f\x8b\x08\x00", "cannot be read"),
        ("v.npz", b"a 1 2\n", "is damaged"),
        ("v.npz", None, "No such file"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(name, content, message, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_vectors(tmp_path / name)


def test_a_compact_file_of_the_wrong_shape(tmp_path):
    Vectors(["a", "b"], numpy.ones((3, 2), numpy.int8), numpy.ones(3)).save(tmp_path / "v.npz")
    with pytest.raises(InputError, match=r"v.npz: has 2 names for vectors of shape \(3, 2\)"):
        load_vectors(tmp_path / "v.npz")
