"""What a query means, as a tree."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pico_allen.review.passages import Layer
from pico_allen.review.search_fields import DESIGN, KEYWORD, RECORD_FIELDS
from pico_allen.review.spellings import spellings
from pico_allen.review.words import stem_of

# Or labour* would find "laboratory", and colour* "colorectal". Their stems still match.
_MISLEADING_PREFIXES = {"labor", "color"}


class Pattern(NamedTuple):
    """Consecutive stems, or consecutive words as written, of which some may be prefixes."""

    words: tuple[str, ...]
    starred: tuple[bool, ...]
    stemmed: bool


@dataclass(frozen=True)
class Term:
    """Consecutive folded words in a field (`None`: anywhere), and which of them end in a star."""

    field: str | None
    words: tuple[str, ...]
    starred: tuple[bool, ...]
    exact: bool = False
    typed: str = dataclasses.field(default="", compare=False)

    def covers(self, layer: Layer) -> bool:
        """Whether the term is to be looked for in `layer`."""
        return not layer.overlay if self.field is None else self.field == layer.field

    @cached_property
    def patterns(self) -> list[Pattern]:
        """The term occurs where any of these does. The index and the highlights both use them."""
        if self.exact:
            return [Pattern(self.words, self.starred, False)]
        patterns = []
        for words in spellings(self.words):
            patterns.append(Pattern(tuple(map(stem_of, words)), (False,) * len(words), True))
            if any(self.starred):
                starred = tuple(
                    star and (word == typed or word not in _MISLEADING_PREFIXES)
                    for word, typed, star in zip(words, self.words, self.starred, strict=True)
                )
                patterns.append(Pattern(words, starred, False))
        return list(dict.fromkeys(patterns))


@dataclass(frozen=True)
class Near:
    """One of `left` and one of `right` in a passage, with at most `distance` words between."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    distance: int


@dataclass(frozen=True)
class Years:
    """A range of years, with both ends."""

    first: int
    last: int


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class And:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Node, ...]


Node = Term | Near | Years | Not | And | Or


def wanted_terms(node: Node, negated: bool = False) -> Iterator[Term | Near]:
    """The terms of a query whose presence counts in a record's favour."""
    if isinstance(node, Term | Near) and not negated:
        yield node
    elif isinstance(node, Not):
        yield from wanted_terms(node.part, not negated)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from wanted_terms(part, negated)


def has_near(node: Node) -> bool:
    """Whether there is a `Near` anywhere in the tree."""
    return any(isinstance(t, Near) for side in (False, True) for t in wanted_terms(node, side))


def widened(node: Node, negated: bool = False) -> Node:
    """
    The query with its wanted words sought in the whole title and abstract. A word after NOT
    keeps its field, since it would shut out more records without it.
    """
    if isinstance(node, Not):
        return Not(widened(node.part, not negated))
    if isinstance(node, And | Or):
        return type(node)(tuple(widened(part, negated) for part in node.parts))
    if isinstance(node, Years) or negated:
        return node
    anywhere: Node
    if isinstance(node, Term):
        field, anywhere = node.field, replace(node, field=None)
    else:
        left, right = (tuple(replace(t, field=None) for t in s) for s in (node.left, node.right))
        field, anywhere = node.left[0].field, Near(left, right, node.distance)
    if field in (DESIGN, KEYWORD):  # Their words need not be in the text.
        return Or((node, anywhere))
    return node if field in RECORD_FIELDS else anywhere


def as_text(node: Node) -> str:
    """A query that parses to a tree with the meaning of `node`."""
    if isinstance(node, Term):
        return f"{node.field}:{node.typed}" if node.field else node.typed
    if isinstance(node, Years):
        return f"year:{node.first:04}" + f"..{node.last:04}" * (node.last != node.first)
    if isinstance(node, Near):
        left, right = (_operand(s[0] if len(s) == 1 else Or(s)) for s in (node.left, node.right))
        return f"{left} NEAR/{node.distance} {right}"
    if isinstance(node, Not):
        return f"NOT {_operand(node.part)}"
    return (" AND " if isinstance(node, And) else " OR ").join(map(_operand, node.parts))


def _operand(node: Node) -> str:
    return f"({as_text(node)})" if isinstance(node, And | Or) else as_text(node)
