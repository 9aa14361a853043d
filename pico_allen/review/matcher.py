"""Finds a query's terms among the words of a passage, just as the index does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from pico_allen.review.passages import Layer, Passage
from pico_allen.review.query_tree import Near, Pattern, Term
from pico_allen.review.words import words_and_stems

Span = tuple[int, int]


class Matcher:
    """Finds `units`, in time that grows with the text and hardly with their number."""

    def __init__(self, units: Iterable[Term | Near]) -> None:
        distinct = set(units)
        self._alone = {unit for unit in distinct if isinstance(unit, Term)}
        self._pairs = [unit for unit in distinct if isinstance(unit, Near)]
        self._terms = self._alone.union(*(pair.left + pair.right for pair in self._pairs))
        self.fields = {term.field for term in self._terms}
        self._by_start: dict[str, list[tuple[Term, Pattern]]] = defaultdict(list)
        for term in self._terms:
            for pattern in term.patterns:
                self._by_start[pattern.words[0]].append((term, pattern))
        self._has_prefix = any(term.starred[0] for term in self._terms)
        self._opened_by: dict[str, list[tuple[Term, Pattern]]] = {}
        self._covered: dict[Layer, bool] = {}

    def places(self, passage: Passage) -> list[Span]:
        """The indices of the first and the last word of each occurrence."""
        if not (found := self._occurrences(passage)):
            return []
        places = [place for term in found.keys() & self._alone for place in found[term]]
        for pair in self._pairs:
            left, right = (
                [place for term in side for place in found.get(term, ())]
                for side in (pair.left, pair.right)
            )
            for one in left:
                for other in right:
                    if 0 < max(other[0] - one[1], one[0] - other[1]) <= pair.distance + 1:
                        places += [one, other]
        return places

    def _occurrences(self, passage: Passage) -> dict[Term, list[Span]]:
        layer = passage.layer
        if layer not in self._covered:
            self._covered[layer] = any(term.covers(layer) for term in self._terms)
        found: dict[Term, list[Span]] = {}
        texts, stems = words_and_stems(passage.text) if self._covered[layer] else ([], [])
        known = self._by_start.keys()
        if not self._has_prefix and known.isdisjoint(stems) and known.isdisjoint(texts):
            return found
        for first, text in enumerate(texts):
            if not (self._has_prefix or text in known or stems[first] in known):
                continue
            if (candidates := self._opened_by.get(text)) is None:
                starts = {stems[first], *(text[: end + 1] for end in range(len(text)))}
                candidates = [each for start in starts for each in self._by_start.get(start, ())]
                self._opened_by[text] = candidates
            for term, pattern in candidates:
                end = first + len(pattern.words)
                run = (stems if pattern.stemmed else texts)[first:end]
                if term.covers(layer) and _fits(pattern, run):
                    found.setdefault(term, []).append((first, end - 1))
        return found


def _fits(pattern: Pattern, run: list[str]) -> bool:
    return len(run) == len(pattern.words) and all(
        text.startswith(word) if starred else text == word
        for text, word, starred in zip(run, pattern.words, pattern.starred, strict=True)
    )
