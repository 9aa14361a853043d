"""
Vectors for unknown words, from their spelling.

A table holds a vector for each common beginning and ending, under names such as `<cardi` and
`mab>`. An unknown word gets the sum of those of its longest beginning and longest ending, and a
share of the vector of the known word that starts most like it.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from os.path import commonprefix

import numpy

#: The shares of a word's three parts: see `Speller.parts`.
SHARES = (1.0, 1.0, 0.35)

_LONGEST_AFFIX = 10
_SHORTEST_STEM = 6
_MOST_AFFIXES = 12_000
_RIDGE = 5.0


def _beginnings(word: str) -> list[str]:
    return ["<" + word[:size] for size in range(min(len(word), _LONGEST_AFFIX), 0, -1)]


def _endings(word: str) -> list[str]:
    return [word[-size:] + ">" for size in range(min(len(word), _LONGEST_AFFIX), 0, -1)]


def is_affix(name: str) -> bool:
    """No word looks like one, since `<` and `>` are always words of their own."""
    return len(name) > 1 and (name[0] == "<" or name[-1] == ">")


class Speller:
    """Finds the rows of a table, given as their `names`, that make up a word's vector."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self._names)

    def parts(self, word: str) -> tuple[str | None, ...]:
        """
        For a folded word: itself if it is known, or else its beginning, ending and relative.

        Some corpora write `@` for each number.
        """
        if word == "@" and "0" in self._names:
            return ("0",)
        if word in self._names:
            return (word,)
        beginning, ending = (
            next((affix for affix in affixes if affix in self._names), None)
            for affixes in (_beginnings(word), _endings(word))
        )
        return beginning, ending, self._relative(word)

    def _relative(self, word: str) -> str | None:
        at = bisect(self._alphabetical, word)
        neighbours = self._alphabetical[max(at - 1, 0) : at + 1]
        stems = {each: len(commonprefix([word, each])) for each in neighbours if not is_affix(each)}
        closest = max(stems, key=stems.__getitem__, default=None)
        return closest if closest and stems[closest] >= _SHORTEST_STEM else None


def fit_affixes(words: Sequence[str], vectors: numpy.ndarray) -> tuple[list[str], numpy.ndarray]:
    """
    The common affixes of `words`, and their vectors.

    A ridge regression predicts each word's vector as a sum over all its affixes. Each affix then
    takes in the shorter ones within it, so that a word needs only its two longest.
    """
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, cg

    affixes_of = [_beginnings(word) + _endings(word) if word[0].isalnum() else [] for word in words]
    counts = Counter(affix for affixes in affixes_of for affix in affixes)
    # An affix is at least as common as any that holds it, so the shorter ones come first.
    names = sorted((a for a in counts if counts[a] > 1), key=lambda a: (-counts[a], len(a), a))
    column = {name: index for index, name in enumerate(names[:_MOST_AFFIXES])}
    shape = (len(column), vectors.shape[1])
    if not column:
        return [], numpy.zeros(shape, numpy.float32)

    cells = [(row, column[a]) for row, each in enumerate(affixes_of) for a in each if a in column]
    features = sparse.csr_array(
        (numpy.ones(len(cells), numpy.float32), numpy.array(cells).T), (len(words), len(column))
    )
    gram = features.T @ features + _RIDGE * sparse.eye_array(len(column), dtype=numpy.float32)
    # All the dimensions are solved at once, as one long vector.
    diagonal = gram.diagonal().repeat(shape[1])
    size = (len(diagonal), len(diagonal))
    solution, _ = cg(
        LinearOperator(size, lambda flat: (gram @ flat.reshape(shape)).ravel(), dtype="f"),
        (features.T @ vectors).ravel(),
        M=LinearOperator(size, lambda flat: flat / diagonal, dtype="f"),
        maxiter=25,
    )
    totals = solution.reshape(shape)
    for name, index in column.items():
        if len(name) > 2:
            totals[index] += totals[column[name[:-1] if name[0] == "<" else name[1:]]]
    return list(column), totals
