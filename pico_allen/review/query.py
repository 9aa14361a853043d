"""
The query language, parsed into a tree.

    query   = all (OR all)*
    all     = operand (AND? operand)*
    operand = NOT* (field ":")? ("(" query ")" | word | phrase)
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from pico_allen.errors import InputError
from pico_allen.record.source import LAST_YEAR
from pico_allen.review.passages import Layer
from pico_allen.review.search_fields import YEAR, resolve_field
from pico_allen.review.words import Word, find_words

MAX_LENGTH = 10_000
MAX_WORDS = 1_000
MAX_DEPTH = 15


class QueryError(InputError):
    """
    A query that cannot be understood.

    # Parameters

    cause : `str`
        What is wrong.
    query : `str`
        The whole query.
    position : `int`
        Where the fault starts in `query`, in code points from 0.
    """

    def __init__(self, cause: str, query: str, position: int) -> None:
        marked = f"{query[max(position - 24, 0) : position]}>>>{query[position : position + 24]}"
        shown = "".join(character if character.isprintable() else " " for character in marked)
        super().__init__(cause, place=f"query, character {position + 1} ({shown})")
        self.args = (cause, query, position)
        self.query = query
        self.position = position


@dataclass(frozen=True)
class Term:
    """Consecutive words in a field (`None`: anywhere), and which of them end in a star."""

    field: str | None
    words: tuple[Word, ...]
    starred: tuple[bool, ...]

    def covers(self, layer: Layer) -> bool:
        """Whether the term is to be looked for in `layer`."""
        return not layer.overlay if self.field is None else self.field == layer.field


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


Node = Term | Years | Not | And | Or

_QUOTES = '"“”„‟«»＂'
_BREAK = rf"\s(){_QUOTES}"
_TOKEN = re.compile(
    rf"""
    (?P<open>\() | (?P<close>\))
    | (?P<phrase>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]\*?
        | ['‘][^{_QUOTES}:]*?['’]\*?(?![^{_BREAK}]))
    | (?P<unclosed>[{_QUOTES}])
    | (?P<operator>(?ai:AND|OR|NOT))(?![^{_BREAK}])
    | (?P<field>(?!\d+:)[^{_BREAK}:]+):
    | (?P<word>[^{_BREAK}]+)
    """,
    re.VERBOSE,
)
# Other tools' syntax. Taken as punctuation, it would quietly give the wrong hits.
_FOREIGN_SYNTAX = [
    (re.compile(r"^[-!](?=[^\W\d])"), "to leave a word out, write NOT before it"),
    (re.compile(r"\[[A-Za-z/ ]+\]?$"), "tags in [ ] are not known here; write title:word"),
    (re.compile(r"(?<=\w)[?#$](?=\w)|\$\d*$"), "the only wildcard is * at the end of a word"),
    (re.compile(r"[~^][\d.]*$"), "fuzzy, proximity and weighted searches are not supported"),
    (re.compile(r"^(?:NEAR(?:/\d+)?|(?i:adj\d+|near/\d+))$"), "proximity search is not supported"),
    (re.compile(r"\||&&"), "write AND or OR between the words"),
]
_YEAR = r"[0-9]{4}"
_YEAR_RANGE = re.compile(rf"({_YEAR})?(?:\.\.|[-–—:])({_YEAR})?")
_YEAR_BOUND = re.compile(rf"([<>]?)(=?)({_YEAR})")


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(query: str, fields: Collection[str]) -> Node:
    """The tree of `query`, whose fields must be among `fields`. Raises `QueryError`."""
    if len(query) > MAX_LENGTH:
        raise QueryError(f"a query may have at most {MAX_LENGTH:,} characters", query, MAX_LENGTH)
    return _Parser(query, fields).parse()


class _Parser:
    def __init__(self, query: str, fields: Collection[str]) -> None:
        self.query = query
        self.fields = fields
        self.word_count = 0
        self.tokens = [_Token("end", "", len(query))]  # A stack: the next token is the last.
        for match in reversed(list(_TOKEN.finditer(query))):
            kind = str(match.lastgroup)
            text = match[kind]
            self.tokens.append(
                _Token(text.upper() if kind == "operator" else kind, text, match.start())
            )

    def parse(self) -> Node:
        if self.tokens[-1].kind == "end":
            raise self.error("the query is empty", 0)
        node = self.alternatives(None, 0)
        if self.tokens[-1].kind != "end":
            raise self.error("this bracket was never opened", self.tokens[-1].position)
        return node

    def error(self, cause: str, position: int) -> QueryError:
        return QueryError(cause, self.query, position)

    def take(self, kind: str) -> _Token | None:
        return self.tokens.pop() if self.tokens[-1].kind == kind else None

    def alternatives(self, field: str | None, depth: int) -> Node:
        parts = [self.requirements(field, depth)]
        while self.take("OR"):
            parts.append(self.requirements(field, depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def requirements(self, field: str | None, depth: int) -> Node:
        parts = [self.operand(field, depth)]
        while self.tokens[-1].kind not in ("OR", "close", "end"):
            self.take("AND")
            parts.append(self.operand(field, depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def operand(self, field: str | None, depth: int) -> Node:
        negated = False
        while self.take("NOT"):
            negated = not negated
        if name := self.take("field"):
            field = self.field(name)
        token = self.tokens.pop()
        if token.kind == "open":
            node = self.group(token, field, depth + 1)
        elif token.kind in ("word", "phrase"):
            node = self.years(token) if field == YEAR else self.term(token, field)
        elif token.kind == "unclosed":
            raise self.error("this quotation mark is never closed", token.position)
        else:
            found = "the end of the query" if token.kind == "end" else f"'{token.text}'"
            if token.kind in ("AND", "OR", "NOT"):
                found += "; to search for that word, put it in quotes"
            raise self.error(f"expected a word, a phrase or '(' but found {found}", token.position)
        if not negated:
            return node
        return node.part if isinstance(node, Not) else Not(node)

    def group(self, bracket: _Token, field: str | None, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.error(f"brackets may be nested at most {MAX_DEPTH} deep", bracket.position)
        node = self.alternatives(field, depth)
        if not self.take("close"):
            raise self.error("this bracket is never closed", bracket.position)
        return node

    def field(self, token: _Token) -> str:
        field = resolve_field(token.text, self.fields) if token.text[0].isalnum() else None
        if field is None:
            cause = f"unknown field {token.text[:40]!r}; the fields are {', '.join(self.fields)}"
            raise self.error(cause, token.position)
        return field

    def count(self, words: int, token: _Token) -> None:
        self.word_count += words
        if self.word_count > MAX_WORDS:
            raise self.error(f"a query may have at most {MAX_WORDS:,} words", token.position)

    def term(self, token: _Token, field: str | None) -> Term:
        text = token.text
        if token.kind == "word":
            for pattern, advice in _FOREIGN_SYNTAX:
                if match := pattern.search(text):
                    raise self.error(advice, token.position + match.start())
        elif text.endswith("*"):  # "heart fail"* means "heart fail*".
            text = text[:-2] + "*"
        words = find_words(text)
        if not words:
            raise self.error("there is no letter or digit to search for here", token.position)
        self.count(len(words), token)
        starred = [False] * len(words)
        for star in re.finditer(r"(?:['’]s)?\*+", text):
            ends = [word.end == star.start() for word in words]
            if not any(ends) or text[star.end() : star.end() + 1].isalnum():
                cause = "* can only end a word, as in random*"
                raise self.error(cause, token.position + star.start())
            starred[len(ends) - 1 - ends[::-1].index(True)] = True
        if starred == [True] and len(words[0].text) == 1 and words[0].text.isascii():
            raise self.error("give at least two characters before *", token.position)
        return Term(field, tuple(words), tuple(starred))

    def years(self, token: _Token) -> Years:
        self.count(1, token)
        text = token.text[1:-1] if token.kind == "phrase" else token.text
        if match := _YEAR_BOUND.fullmatch(text):
            sign, year, step = match[1], int(match[3]), 0 if match[2] else 1
            bounds = {">": (year + step, LAST_YEAR), "<": (0, year - step)}
            first, last = bounds.get(sign, (year, year))
        elif (match := _YEAR_RANGE.fullmatch(text)) and any(match.groups()):
            first, last = int(match[1] or 0), int(match[2] or LAST_YEAR)
        else:
            cause = "expected a year or a range, such as 2020, 2015..2020, 2015.. or ..2020"
            raise self.error(cause, token.position)
        if first > last:
            raise self.error("this range ends before it starts", token.position)
        return Years(first, last)
