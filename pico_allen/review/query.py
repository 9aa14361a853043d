"""
The query language, parsed into a tree.

    query   = all (OR all)*
    all     = operand (AND? operand)*
    operand = NOT* unit (NEAR/n unit)?
    unit    = (field ":")? ("(" query ")" | "="? word | "="? phrase)
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from pico_allen.errors import InputError
from pico_allen.record.source import LAST_YEAR
from pico_allen.review import search_fields
from pico_allen.review.foreign_syntax import find_foreign_syntax
from pico_allen.review.query_tree import And, Near, Node, Not, Or, Term, Years
from pico_allen.review.search_fields import AUTHOR, DECISION, DOI, YEAR, resolve_field
from pico_allen.review.words import find_words

MAX_LENGTH = 10_000
MAX_WORDS = 1_000
MAX_DEPTH = 15
#: A prefix reads the postings of every word that starts so, and a short one starts hundreds.
MAX_PREFIXES = 300
MAX_SHORT_PREFIXES = 20
SHORT_PREFIX = 3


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


_QUOTES = '"“”„‟«»＂'
_BREAK = rf"\s(){_QUOTES}"
_TOKEN = re.compile(
    rf"""
    (?P<open>\() | (?P<close>\))
    | (?P<doi>(?ai:https?://(?:dx\.)?doi\.org/)?10\.[0-9]{{4,9}}/
        (?:[^{_BREAK}]|\([^{_BREAK}]*\))+)
    | (?P<phrase>=?[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]\*?
        | =?['‘][^{_QUOTES}:]*?['’]\*?(?![^{_BREAK}]))
    | (?P<unclosed>[{_QUOTES}])
    | (?P<operator>(?ai:AND|OR|NOT))(?![^{_BREAK}])
    | (?ai:NEAR)/(?P<near>[0-9]{{1,3}})(?![^{_BREAK}])
    | (?P<field>(?!\d+:)[^{_BREAK}:]+):
    | (?P<word>[^{_BREAK}]+)
    """,
    re.VERBOSE,
)
_DECISIONS = {
    **dict.fromkeys(("include", "included"), "include"),
    **dict.fromkeys(("exclude", "excluded"), "exclude"),
    **dict.fromkeys(("none", "undecided"), None),
    "maybe": "maybe",
}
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


def parse_keywords(text: str) -> list[Term]:
    """The terms of a list of words and phrases, parted by commas, semicolons or lines."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"keywords may have at most {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    parser = _Parser(text, ())
    return [
        parser.term(_Token("word", match[0].rstrip(), match.start()), None)
        for match in re.finditer(r"[^\s,;][^,;\n]*", text)
        if find_words(match[0])
    ]


class _Parser:
    def __init__(self, query: str, fields: Collection[str]) -> None:
        self.query = query
        self.fields = fields
        self.word_count = 0
        self.prefixes: set[tuple[str | None, str, str]] = set()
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
        if foreign := find_foreign_syntax(self.without_quoted_text()):
            raise self.error(*foreign)
        node = self.alternatives(None, 0)
        if self.tokens[-1].kind != "end":
            raise self.error("this bracket was never opened", self.tokens[-1].position)
        return node

    def without_quoted_text(self) -> str:
        """The query with `_` for each character inside quotes, or of a DOI."""
        characters = list(self.query)
        for kind, text, start in self.tokens:
            if kind == "phrase":
                characters[start : start + len(text)] = '"' + "_" * (len(text) - 2) + '"'
            elif kind == "doi":
                characters[start : start + len(text)] = "_" * len(text)
        return "".join(characters)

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
        node = self.unit(field, depth)
        if operator := self.take("near"):
            node = self.near(node, operator, self.unit(field, depth))
        if not negated:
            return node
        return node.part if isinstance(node, Not) else Not(node)

    def near(self, left: Node, operator: _Token, right: Node) -> Near:
        if further := self.take("near"):
            cause = "NEAR joins two things; write (a NEAR/3 b) AND (b NEAR/3 c)"
            raise self.error(cause, further.position)
        sides = [self.side(node, operator) for node in (left, right)]
        named = {term.field for side in sides for term in side} - {None}
        if len(named) > 1:
            raise self.error("both sides of NEAR must be in one field", operator.position)
        field = next(iter(named), None)
        first, second = (tuple(replace(term, field=field) for term in side) for side in sides)
        return Near(first, second, int(operator.text))

    def side(self, node: Node, operator: _Token) -> list[Term]:
        if isinstance(node, Term):
            return [node]
        if isinstance(node, Or):
            return [term for part in node.parts for term in self.side(part, operator)]
        cause = 'each side of NEAR must be a word, a "phrase", or several of those with OR'
        raise self.error(cause, operator.position)

    def unit(self, field: str | None, depth: int) -> Node:
        if name := self.take("field"):
            field = self.field(name)
        token = self.tokens.pop()
        if token.kind == "open":
            return self.group(token, field, depth + 1)
        if token.kind in ("word", "phrase", "doi"):
            if field == DECISION:
                return self.decision(token)
            return self.years(token) if field == YEAR else self.term(token, field)
        if token.kind == "unclosed":
            raise self.error("this quotation mark is never closed", token.position)
        found = {"end": "the end of the query", "near": "NEAR"}.get(token.kind, repr(token.text))
        if token.kind in ("AND", "OR", "NOT"):
            found += "; to search for that word, put it in quotes"
        raise self.error(f"expected a word, a phrase or '(' but found {found}", token.position)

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
            if resolve_field(token.text, search_fields.RECORD_FIELDS) and token.text[0].isalnum():
                cause += (
                    "; an index from an earlier release gains this one when it is next added to"
                )
            raise self.error(cause, token.position)
        return field

    def count(self, words: int, token: _Token) -> None:
        self.word_count += words
        if self.word_count > MAX_WORDS:
            raise self.error(f"a query may have at most {MAX_WORDS:,} words", token.position)

    def term(self, token: _Token, field: str | None) -> Term:
        text = token.text
        if token.kind == "phrase" and text.endswith("*"):  # "heart fail"* means "heart fail*".
            text = text[:-2] + "*"
        if field == DOI and "*" not in text:
            text = search_fields.doi_word(text[:-1] if token.kind == "phrase" else text) or text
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
        if any(starred):
            self.count_prefixes([w.text for w in compress(words, starred)], field, token)
        # A name has no stem and no other spelling: Williams is not William, nor Gray Grey.
        exact = text.startswith("=") or field == AUTHOR
        return Term(field, tuple(word.text for word in words), tuple(starred), exact, token.text)

    def count_prefixes(self, prefixes: list[str], field: str | None, token: _Token) -> None:
        whole = token.text.casefold()
        self.prefixes.update((field, whole, prefix) for prefix in prefixes)
        short = sum(len(prefix) <= SHORT_PREFIX for _, _, prefix in self.prefixes)
        if short > MAX_SHORT_PREFIXES:
            cause = f"at most {MAX_SHORT_PREFIXES} words with under {SHORT_PREFIX + 1} characters"
            raise self.error(f"a query may have {cause} before *; make them longer", token.position)
        if len(self.prefixes) > MAX_PREFIXES:
            raise self.error(
                f"a query may have at most {MAX_PREFIXES} words with *", token.position
            )

    def decision(self, token: _Token) -> Node:
        self.count(1, token)
        name = " ".join(word.text for word in find_words(token.text))
        if name not in _DECISIONS:
            raise self.error("expected include, exclude, maybe or none", token.position)
        terms = {
            each: Term(DECISION, (each,), (False,), True, each)
            for each in filter(None, _DECISIONS.values())
        }
        return terms[chosen] if (chosen := _DECISIONS[name]) else Not(Or(tuple(terms.values())))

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
