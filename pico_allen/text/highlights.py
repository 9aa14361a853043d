"""Cut text into pieces that can be coloured, where the spans to colour may overlap."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise


def highlight(text: str, spans: Iterable[tuple[int, int, str]]) -> list[tuple[str, frozenset[str]]]:
    """
    Cut `text` wherever the set of labels that cover it changes.

    # Parameters

    text : `str`
        The text to cut.
    spans : `Iterable[Tuple[int, int, str]]`
        `(start, end, label)` in code points, with `end` exclusive, in any order. Whatever lies
        outside the text is ignored, so one sentence can be cut with its abstract's spans, shifted.

    # Returns

    Non-empty pieces that join to `text`, each with the labels that cover it.
    """
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for start, end, label in spans:
        start, end = max(start, 0), min(end, len(text))
        if start < end:
            changes[start][label] += 1
            changes[end][label] -= 1

    pieces: list[tuple[str, frozenset[str]]] = []
    depth: Counter[str] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        depth.update(changes[start])
        labels = frozenset(+depth)
        if pieces and pieces[-1][1] == labels:
            pieces[-1] = (pieces[-1][0] + text[start:end], labels)
        else:
            pieces.append((text[start:end], labels))
    return pieces
