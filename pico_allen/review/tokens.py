"""
Turns records into FTS5 tokens, and query trees into FTS5 expressions over them.

A token carries its layer's number. So a model may have any labels without a change of schema,
and a search in one field reads only that field's postings. Each word is stored twice: as a
stem, and as written, for prefixes. A query's text never reaches FTS5: only its words do, which
hold nothing but letters and digits.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from pico_allen.review.passages import Layer, Passage
from pico_allen.review.query_tree import And, Near, Node, Not, Or, Term, Years
from pico_allen.review.words import words_and_stems

_EVERY_RECORD = ".y"
_NO_RECORD = ".none"
_MOST_PAIRS = 30
EVERYTHING = f'"{_EVERY_RECORD}"'


def text_tokens(passages: Iterable[Passage], layers: Mapping[Layer, int]) -> str:
    """The `text` column: `trial_3` (in an overlay, `trial.3`) and `_3_trials`."""
    runs = []
    for passage in passages:
        words, stems = words_and_stems(passage.text)
        if words:
            number = layers[passage.layer]
            suffix = _stem_suffix(passage.layer, number)
            runs.append(
                f"{suffix} ".join(stems) + f"{suffix} _{number}_" + f" _{number}_".join(words)
            )
    # Written words lie between two passages' stems, so no phrase can match across passages.
    return " ".join(runs)


def year_tokens(year: int | None) -> str:
    """The `year` column: `.y .y2 .y20 .y201 .y2015`, so that a range needs few tokens."""
    digits = "" if year is None else f"{year:04}"
    return " ".join(_EVERY_RECORD + digits[:length] for length in range(len(digits) + 1))


def expression(node: Node, layers: Mapping[Layer, int]) -> str:
    """
    The FTS5 expression that finds the records which satisfy `node`. For a `Near`, it finds all
    that have both sides, however far apart.
    """
    return _compile(node, layers).text


def narrowed(near: Near, layers: Mapping[Layer, int]) -> str:
    """An FTS5 expression that finds all records which satisfy `near`, and some that do not."""
    terms = near.left + near.right
    sides = [
        [p for t in side for p in _term_phrases(t, layers)] for side in (near.left, near.right)
    ]
    # FTS5's own NEAR takes no OR, and cannot measure from a stem to a word as written.
    all_stems = all(pattern.stemmed for term in terms for pattern in term.patterns)
    if all_stems and len(sides[0]) * len(sides[1]) <= _MOST_PAIRS:
        parts = [_Expression(f"NEAR({a} {b}, {near.distance})") for a, b in product(*sides)]
        return _join("OR", parts).text
    return expression(near, layers)


def phrase_count(match: str) -> int:
    """The number of phrases in an expression made here."""
    return match.count('"') // 2 - match.count("+")


class _Expression(NamedTuple):
    text: str
    depth: int = 0


def _compile(node: Node, layers: Mapping[Layer, int]) -> _Expression:
    if isinstance(node, Term):
        return _join("OR", map(_Expression, _term_phrases(node, layers)))
    if isinstance(node, Years):
        return _join("OR", (_Expression(f'"{_EVERY_RECORD}{start}"') for start in _cover(node)))
    if isinstance(node, Near):
        return _compile(And((Or(node.left), Or(node.right))), layers)
    if isinstance(node, Or):
        return _join("OR", (_compile(part, layers) for part in node.parts))
    # FTS5's NOT takes two sides, so it needs something to subtract from.
    parts = (node,) if isinstance(node, Not) else node.parts
    wanted = [_compile(part, layers) for part in parts if not isinstance(part, Not)]
    unwanted = [_compile(part.part, layers) for part in parts if isinstance(part, Not)]
    kept = _join("AND", wanted or [_Expression(EVERYTHING)])
    if not unwanted:
        return kept
    dropped = _join("OR", unwanted)
    return _Expression(f"({kept.text} NOT {dropped.text})", max(kept.depth, dropped.depth) + 1)


def _join(operator: str, expressions: Iterable[_Expression]) -> _Expression:
    # With the deepest part first, nested brackets take the least of FTS5's small parser stack.
    parts = sorted(dict.fromkeys(expressions), key=lambda part: -part.depth)
    parts = parts or [_Expression(f'"{_NO_RECORD}"')]
    if len(parts) == 1:
        return parts[0]
    return _Expression("(" + f" {operator} ".join(p.text for p in parts) + ")", parts[0].depth + 1)


def _stem_suffix(layer: Layer, number: int) -> str:
    return f".{number}" if layer.overlay else f"_{number}"


def _term_phrases(term: Term, layers: Mapping[Layer, int]) -> Iterator[str]:
    for words, starred, stemmed in term.patterns:
        if stemmed and term.field is None:
            yield " + ".join(f'"{word}_" *' for word in words)
            continue
        for layer, number in layers.items():
            if term.covers(layer) and stemmed:
                yield " + ".join(f'"{word}{_stem_suffix(layer, number)}"' for word in words)
            elif term.covers(layer):
                yield " + ".join(
                    f'"_{number}_{word}"' + " *" * star
                    for word, star in zip(words, starred, strict=True)
                )


def _cover(years: Years, digits: str = "") -> Iterator[str]:
    """The fewest leading digits that cover `years`: 2009..2019 gives 2009 and 201."""
    first, last = int(digits.ljust(4, "0")), int(digits.ljust(4, "9"))
    if digits and years.first <= first and last <= years.last:
        yield digits
    elif first <= years.last and years.first <= last:
        for digit in "0123456789":
            yield from _cover(years, digits + digit)
