"""What the ranker knows of each record: its words by role, their vectors, and its facts."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from functools import cache
from itertools import chain, compress
from typing import NamedTuple

import numpy
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from pico_allen.record.document import Document
from pico_allen.record.facts import DESIGN, SAMPLE_SIZE
from pico_allen.review.spellings import american
from pico_allen.review.words import find_words, stem_of
from pico_allen.vectors import load_vectors

#: The parts of a record that are compared with the question. `methods` has the objective too.
PARTS = ("text", "title", "methods", "phrases")
TRAITS = ("abstract", "randomised", "secondary", "anecdote", "sample", "methods", "results")

_TRAITS_OF_DESIGNS = {
    "randomised": re.compile("(?<!non-)randomi[sz]ed|^controlled trial", re.I),
    "secondary": re.compile("review|meta-analysis|protocol", re.I),
    "anecdote": re.compile("case report|animal|vitro", re.I),
}
_LETTERS = re.compile(r"[^\W\d_]{2,}")
# The stop list was not made for medicine.
_STOP_WORDS = ENGLISH_STOP_WORDS - {"back", "fire", "side", "system", "without"}


class Profile(NamedTuple):
    """One record: the numbers of its words in each of `PARTS`, and its `TRAITS`."""

    parts: tuple[array[int], ...]
    traits: tuple[float, ...]


class Vocabulary:
    """Numbers the stems of the words that it meets, and keeps one word for each."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._numbers: dict[str, int] = {}
        self._read = cache(self._read_letters)
        self._vectors = numpy.zeros((0, load_vectors().dimension), dtype=numpy.float32)
        self.numbers("study")  # scikit-learn refuses a matrix with no column.

    def numbers(self, text: str) -> array[int]:
        """The numbers of the words that carry meaning, in order."""
        return array("i", chain.from_iterable(map(self._read, _LETTERS.findall(text.lower()))))

    def vectors(self) -> numpy.ndarray:
        """The vector of each of `words`, of length 1 or 0."""
        if new := self.words[len(self._vectors) :]:
            self._vectors = numpy.concatenate(
                [self._vectors, normalize(load_vectors().lookup(new))]
            )
        return self._vectors

    def profile(self, document: Document) -> Profile:
        """What the ranker needs of `document`."""
        title, abstract = document.citation.title, document.abstract
        roles = document.label_rows("labels")
        sentences = [self.numbers(abstract[start:end]) for start, end in document.offsets]
        sentences = sentences or [self.numbers(abstract)]
        own = [bool({"OBJECTIVE", "METHODS"} & {*names}) for names in roles]
        phrases = " ".join(
            text[start:end]
            for field, text in (("title", title), ("abstract", abstract))
            for label, start, end in document.phrase_spans(field)
            if label in ("P", "I")
        )
        heading = self.numbers(title)
        parts = (
            array("i", chain(heading, *sentences)),
            heading,
            array("i", chain(heading, *compress(sentences, own))),
            self.numbers(phrases),
        )
        design = str(document.value_of(DESIGN))
        traits = {name: bool(each.search(design)) for name, each in _TRAITS_OF_DESIGNS.items()}
        traits |= {
            "abstract": bool(abstract.strip()),
            "sample": bool(document.value_of(SAMPLE_SIZE)),
        }
        shares = {
            name: sum(name.upper() in names for names in roles) / max(len(roles), 1)
            for name in ("methods", "results")
        }
        return Profile(parts, tuple(float((traits | shares)[name]) for name in TRAITS))

    def _read_letters(self, letters: str) -> tuple[int, ...]:
        numbers = []
        for word in find_words(letters):
            if len(word.text) > 1 and word.text not in _STOP_WORDS:
                number = self._numbers.setdefault(stem_of(american(word.text)), len(self.words))
                if number == len(self.words):
                    self.words.append(word.text)
                numbers.append(number)
        return tuple(numbers)


class Features:
    """
    Some records' profiles as matrices, with a row for each record.

    # Attributes

    words : `dict[str, scipy.sparse.csr_array]`
        For each of `PARTS`, TF-IDF. Shape: (num_records, num_words).
    meanings : `dict[str, numpy.ndarray]`
        For the text and the title, the mean word vector, less that of all the records.
    traits : `numpy.ndarray`
        Shape: (num_records, len(TRAITS)).
    """

    def __init__(self, profiles: Sequence[Profile], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._size = len(vocabulary.words)
        self.words = {
            part: _counts([profile.parts[column] for profile in profiles], self._size)
            for column, part in enumerate(PARTS)
        }
        records = numpy.bincount(self.words["text"].indices, minlength=self._size)
        rarity = 1 + numpy.log((1 + len(profiles)) / (1 + records), dtype=numpy.float32)
        for counts in self.words.values():
            counts.data *= rarity[counts.indices]
            normalize(counts, copy=False)
        vectors = vocabulary.vectors()
        self.meanings = {}
        for part in ("text", "title"):
            means = normalize(self.words[part] @ vectors)
            self.meanings[part] = normalize(means - means.mean(axis=0))
        self.traits = numpy.array([profile.traits for profile in profiles], dtype=numpy.float32)

    def weigh(self, text: str, without: str = "") -> numpy.ndarray:
        """The words of `text` that are not `without`, to compare with `words`."""
        return normalize(self._row(text, without)[:, : self._size]).toarray()[0]

    def meaning_of(self, text: str, without: str = "") -> numpy.ndarray:
        """Likewise, to compare with `meanings`. Words that no record has count too."""
        return normalize(self._row(text, without) @ self._vocabulary.vectors())[0]

    def _row(self, text: str, without: str) -> sparse.csr_array:
        unwanted = set(self._vocabulary.numbers(without))
        numbers = array("i", (n for n in self._vocabulary.numbers(text) if n not in unwanted))
        return _counts([numbers], len(self._vocabulary.words))


def _counts(runs: list[array[int]], size: int) -> sparse.csr_array:
    """A row for each run of words, with 1 + log(count) for each word."""
    starts = numpy.cumsum([0, *map(len, runs)], dtype=numpy.intc)
    words = numpy.frombuffer(bytearray().join(runs), dtype=numpy.intc)
    counts = sparse.csr_array(
        (numpy.ones(len(words), numpy.float32), words, starts), (len(runs), size)
    )
    # Going by columns sorts in linear time.
    counts = counts.tocsc()
    counts.sum_duplicates()
    counts.data = 1 + numpy.log(counts.data)
    return counts.tocsr()
