"""Runs a query's tree against the tokens of an index."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator

from pico_allen.errors import InputError
from pico_allen.review.matcher import Matcher
from pico_allen.review.passages import passages_of
from pico_allen.review.query_tree import And, Near, Node, Not, Or, Term, has_near, wanted_terms
from pico_allen.review.store import Store
from pico_allen.review.tokens import EVERYTHING, expression, narrowed, phrase_count

#: FTS5's BM25 takes time in the number of phrases times the number of their occurrences.
MOST_SCORED_PHRASES = 100
#: NEAR is settled by reading records, as a token does not say which sentence it is in.
MOST_READ = 10_000

# FTS5's bm25 is negative. The year column has no weight.
_RANKED = """
    SELECT rowid, -bm25(tokens, 1.0, 0.0) AS score FROM tokens WHERE tokens MATCH ?
    ORDER BY score DESC, rowid LIMIT ? OFFSET ?
"""
_MATCHING = "SELECT rowid FROM tokens WHERE tokens MATCH ?"

#: For each `Near`, whether the studies that have been read for it satisfy it.
Verdicts = dict[Near, dict[int, bool]]


class Searcher:
    """One query in one transaction. `verdicts` may come from earlier ones that saw the same."""

    def __init__(self, connection: sqlite3.Connection, store: Store, verdicts: Verdicts) -> None:
        self._execute = connection.execute
        self._store = store
        self._verdicts = verdicts
        self._may_read = MOST_READ

    def count(self, node: Node) -> int:
        """The number of hits."""
        rows, parameter = self._selection(node)
        return self._execute(f"SELECT count(*) FROM ({rows})", (parameter,)).fetchone()[0]

    def by_year(self, node: Node | None) -> dict[int | None, int]:
        """The number of hits in each year."""
        rows, parameter = (_MATCHING, EVERYTHING) if node is None else self._selection(node)
        statement = f"""
            SELECT year, count(*) FROM studies WHERE id IN ({rows})
            GROUP BY year ORDER BY year IS NULL, year"""
        return dict(self._execute(statement, (parameter,)))

    def ranked(self, node: Node, limit: int, offset: int) -> list[tuple[int, float]]:
        """Hits and their scores, best first. A negative `limit` is none."""
        whole = self._expression(node)
        if phrase_count(whole) <= MOST_SCORED_PHRASES and not has_near(node):
            return self._execute(_RANKED, (whole, limit, offset)).fetchall()
        scores = dict.fromkeys(self.studies(node), 0.0)
        # The plus keeps FTS5 from starting the search anew for each rowid.
        statement = """
            SELECT rowid, -bm25(tokens, 1.0, 0.0) FROM tokens
            WHERE tokens MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"""
        scored = self._expression(Or(tuple(self._scored_terms(node))))
        scores.update(self._execute(statement, (scored, json.dumps(list(scores)))))
        ranking = sorted(scores.items(), key=lambda hit: (-hit[1], hit[0]))[offset:]
        return ranking if limit < 0 else ranking[:limit]

    def studies(self, node: Node, within: set[int] | None = None) -> set[int]:
        """The hits, or those of them that are `within` a set."""
        if not has_near(node):
            return self._matching(self._expression(node), within)
        if isinstance(node, Near):
            return self._near(node, self._matching(narrowed(node, self._store.layers), within))
        if isinstance(node, Or):
            return set().union(*(self.studies(part, within) for part in node.parts))
        found = self._matching(EVERYTHING, None) if within is None else within
        if isinstance(node, Not):
            return found - self.studies(node.part, found)
        assert isinstance(node, And)
        for part in sorted(node.parts, key=has_near):
            found = self.studies(part, found)
        return found

    def _near(self, near: Near, candidates: set[int]) -> set[int]:
        verdicts = self._verdicts.setdefault(near, {})
        unread = candidates - verdicts.keys()
        self._may_read -= len(unread)
        if self._may_read < 0:
            raise InputError(
                f"NEAR can look through {MOST_READ:,} records, and more than that have these "
                "words; narrow the search with AND, a field or a year",
                place="query",
            )
        matcher = Matcher([near])
        for study in sorted(unread):
            passages = passages_of(self._store.existing_document(study))
            verdicts[study] = any(map(matcher.places, passages))
        return {study for study in candidates if verdicts[study]}

    def _scored_terms(self, node: Node) -> Iterator[Term]:
        """As many of the wanted terms as can be scored. The longest tend to be the rarest."""
        terms = dict.fromkeys(
            term
            for unit in wanted_terms(node)
            for term in (unit.left + unit.right if isinstance(unit, Near) else (unit,))
        )
        room = MOST_SCORED_PHRASES
        for term in sorted(terms, key=lambda term: -sum(map(len, term.words))):
            if (needed := phrase_count(self._expression(term))) <= room:
                room -= needed
                yield term

    def _selection(self, node: Node) -> tuple[str, str]:
        """A statement that gives the hits' ids, and its parameter."""
        if has_near(node):
            return "SELECT value FROM json_each(?)", json.dumps(list(self.studies(node)))
        return _MATCHING, self._expression(node)

    def _matching(self, match: str, within: set[int] | None) -> set[int]:
        found = {study for (study,) in self._execute(_MATCHING, (match,))}
        return found if within is None else found & within

    def _expression(self, node: Node) -> str:
        return expression(node, self._store.layers)
