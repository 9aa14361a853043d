"""A table of word vectors that has one for any word."""

import logging
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy

from pico_allen.errors import InputError
from pico_allen.files import PathLike, whole_file
from pico_allen.vectors.spelling import SHARES, Speller, fit_affixes, is_affix
from pico_allen.vectors.word2vec import read_entries
from pico_allen.vectors.words import WORD, fold

logger = logging.getLogger(__name__)

#: The name of the bundled vectors.
BIOMEDICAL = "biomedical"
BUNDLED_FILE = Path(__file__).with_name("biomedical.npz")
MOST_WORDS = 200_000

_FORMAT = 1
# Seven bits a number change no score, and compress better than eight.
_LARGEST_CODE = 63


class Vectors:
    """
    Word vectors, centred on their mean. Get them from `load_vectors`.

    # Parameters

    names : `Sequence[str]`
        The folded words, commonest first, and then the affixes that spell other words.
    codes : `numpy.ndarray`
        Shape: (num_names, dimension), as int8.
    steps : `numpy.ndarray`
        Shape: (num_names,). A row's vector is its codes times its step.
    """

    def __init__(self, names: Sequence[str], codes: numpy.ndarray, steps: numpy.ndarray) -> None:
        self.names = list(names)
        self.codes = codes
        self.steps = steps
        self.words = [name for name in names if not is_affix(name)]
        self._rows = {name: row for row, name in enumerate(names)}
        self._speller = Speller(self._rows)

    @classmethod
    def from_rows(cls, names: Sequence[str], rows: numpy.ndarray) -> "Vectors":
        """A table with just these names and vectors."""
        steps = (numpy.abs(rows).max(axis=1) / _LARGEST_CODE).astype(numpy.float32)
        codes = (rows / numpy.where(steps > 0, steps, 1)[:, None]).round().astype(numpy.int8)
        return cls(names, codes, steps)

    @classmethod
    def from_words(cls, words: Sequence[str], vectors: numpy.ndarray) -> "Vectors":
        """Centre the vectors of distinct, folded words, and learn how to spell others."""
        vectors = vectors - vectors.mean(axis=0, dtype=numpy.float64).astype(numpy.float32)
        affixes, fitted = fit_affixes(words, vectors)
        return cls.from_rows([*words, *affixes], numpy.concatenate([vectors, fitted]))

    @property
    def dimension(self) -> int:
        return self.codes.shape[1]

    def rows(self) -> numpy.ndarray:
        """The vector of each of `names`."""
        return self.codes * self.steps[:, None]

    def __contains__(self, word: str) -> bool:
        """Whether the word has a vector of its own, and not one from its spelling."""
        return fold(word) in self._rows and not is_affix(word)

    def __getitem__(self, word: str) -> numpy.ndarray:
        return self.lookup([word])[0]

    def lookup(self, words: Iterable[str]) -> numpy.ndarray:
        """Shape: (num_words, dimension). A word with no known letters gets zeros."""
        distinct: dict[str, int] = {}
        positions = [distinct.setdefault(word, len(distinct)) for word in words]
        rows = numpy.zeros((len(distinct), len(SHARES)), dtype=int)
        shares = numpy.zeros(rows.shape, dtype=numpy.float32)
        for word, at in distinct.items():
            for slot, name in enumerate(self._speller.parts(fold(word))):
                if name is not None:
                    rows[at, slot], shares[at, slot] = self._rows[name], SHARES[slot]
        vectors = numpy.einsum("ws,wsd->wd", shares * self.steps[rows], self.codes[rows])
        return vectors[positions]

    def save(self, path: PathLike) -> None:
        """Write the compact form, which needs no fitting when it is loaded."""
        names = numpy.frombuffer("\n".join(self.names).encode(), dtype=numpy.uint8)
        with whole_file(path) as scratch, scratch.open("wb") as file:
            numpy.savez_compressed(
                file, format=_FORMAT, names=names, codes=self.codes, steps=self.steps
            )


def load_vectors(source: PathLike = BIOMEDICAL, most_words: int = MOST_WORDS) -> Vectors:
    """
    Load the bundled vectors, or a file of them.

    # Parameters

    source : `str` or `os.PathLike`, optional (default = `"biomedical"`)
        Or an `.npz` from `train-vectors`, or a word2vec, GloVe or fastText file.
    most_words : `int`, optional (default = `200_000`)
        How many words to keep from the top of a word2vec, GloVe or fastText file.
    """
    if source == BIOMEDICAL:
        return _bundled()
    if Path(source).suffix.lower() == ".npz":
        return _read_compact(source)
    return _read_word2vec(source, most_words)


def bundled_words() -> list[str]:
    """The words of the bundled vectors, commonest first. Their vectors are not loaded."""
    with numpy.load(BUNDLED_FILE) as file:
        names = file["names"].tobytes().decode().split("\n")
    return [name for name in names if not is_affix(name)]


@cache
def _bundled() -> Vectors:
    vectors = _read_compact(BUNDLED_FILE)
    vectors.codes.flags.writeable = vectors.steps.flags.writeable = False
    return vectors


def _read_compact(path: PathLike) -> Vectors:
    try:
        with open(path, "rb") as stream, numpy.lib.npyio.NpzFile(stream) as file:
            if (version := int(file["format"])) > _FORMAT:
                raise InputError(f"has vector format {version}: upgrade pico_allen", str(path))
            names = file["names"].tobytes().decode().split("\n")
            codes, steps = file["codes"].astype(numpy.int8, casting="no"), file["steps"]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read as word vectors: {error.strerror}", str(path)) from None
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError("is damaged, or is not from train-vectors", str(path)) from None
    if codes.ndim != 2 or not steps.shape == codes.shape[:1] == (len(set(names)),):
        cause = f"has {len(set(names))} names for vectors of shape {codes.shape}"
        raise InputError(cause, str(path))
    return Vectors(names, codes, steps)


def _read_word2vec(path: PathLike, most_words: int) -> Vectors:
    found: dict[str, numpy.ndarray] = {}
    phrases = beyond = 0

    def wanted(word: str) -> bool:
        nonlocal phrases, beyond
        if not WORD.fullmatch(word):
            phrases += 1
            return False
        # The lower-case form is the best, and failing that the commonest.
        if fold(word) in found:
            return word == fold(word) and word.isalpha()
        beyond += len(found) >= most_words
        return len(found) < most_words

    for word, vector in read_entries(path, wanted):
        found[fold(word)] = vector
    if len(found) < 2:
        raise InputError("has vectors for fewer than two words", str(path))
    if phrases:
        logger.warning("%s: passed over %d entries that are not single words", path, phrases)
    if beyond:
        logger.warning("%s: kept the first %d words and left %d more", path, most_words, beyond)
    return Vectors.from_words(list(found), numpy.stack(list(found.values())))
