"""
Every record that has been read, in SQLite, and the study that each is a copy of.

A review keeps these tables in its file and `label` in a temporary one, so the two count alike.
"""

from __future__ import annotations

import sqlite3
from functools import cache
from typing import NamedTuple

from pico_allen.pipeline.same_study import Comparison, compare
from pico_allen.pipeline.traits import Traits, unpack

TABLES = """
    CREATE TABLE copies (
        id INTEGER PRIMARY KEY AUTOINCREMENT, study INTEGER, file INTEGER, position INTEGER,
        reason TEXT NOT NULL, traits TEXT NOT NULL, former_study INTEGER);
    CREATE INDEX copies_study ON copies (study);
    CREATE TABLE copy_keys (key INTEGER, copy INTEGER, PRIMARY KEY (key, copy)) WITHOUT ROWID
"""
#: How many records are compared in one block, or in one study. This keeps the time linear.
MOST_COMPARED = 8


class Likeness(NamedTuple):
    """An earlier copy, its study, and how a new record compares with it."""

    copy: int
    study: int
    comparison: Comparison


class Finding(NamedTuple):
    """The study that a record repeats, and another that it may repeat."""

    same: Likeness | None
    unsure: Likeness | None


class Copies:
    """The tables of copies, as the open transaction of `connection` sees them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def compared(self, traits: Traits, keys: set[int]) -> list[Likeness]:
        """How a record compares with the copies that share one of its keys."""
        rows = self._execute(_in_blocks(len(keys)), tuple(keys))
        return [
            Likeness(copy, study, compare(traits, unpack(known))) for copy, study, known in rows
        ]

    def find(self, traits: Traits, keys: set[int]) -> Finding:
        """What a record with these traits and keys repeats. Two studies are never joined."""
        found = self.compared(traits, keys)
        found = [each for each in found if each.comparison.by or each.comparison.unsure]
        if not found:
            return Finding(None, None)
        found.sort(key=lambda each: (not each.comparison.by, -each.comparison.weight, each.copy))
        best = {each.study: each for each in reversed(found)}
        same = unsure = None
        for each in (each for each in found if best[each.study] is each):
            if each.comparison.by and not same and not self._is_forbidden(traits, each):
                same = each
            # A doubt about another study was raised by this one's first copy.
            elif not unsure and (each.comparison.by or not same):
                unsure = each
        return Finding(same, unsure)

    def add(
        self,
        traits: Traits,
        keys: set[int],
        study: int,
        file: int,
        position: int | None,
        reason: str,
    ) -> int:
        """List a copy of `study`, and return its id."""
        row = (study, file, position, reason, traits.pack())
        copy = self._execute("INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid
        pairs = [(key, copy) for key in keys]
        self._connection.executemany("INSERT INTO copy_keys VALUES (?, ?)", pairs)
        return copy or 0

    def hide(self, copy: int) -> None:
        """Leave a copy out of all later comparisons."""
        pairs = [(key, copy) for key in self.traits(copy).keys()]  # noqa: SIM118
        self._connection.executemany("DELETE FROM copy_keys WHERE key = ? AND copy = ?", pairs)

    def traits(self, copy: int) -> Traits:
        return unpack(
            self._execute("SELECT traits FROM copies WHERE id = ?", (copy,)).fetchone()[0]
        )

    def _is_forbidden(self, traits: Traits, likeness: Likeness) -> bool:
        """A bare citation may be like two studies, and must not lead one into the other."""
        if likeness.comparison.by == "pmid":
            return False
        query = f"SELECT traits FROM copies WHERE study = ? AND id != ? LIMIT {MOST_COMPARED}"
        others = self._execute(query, (likeness.study, likeness.copy))
        return any(compare(traits, unpack(known)).forbids for (known,) in others.fetchall())


@cache
def _in_blocks(count: int) -> str:
    """The query for the latest copies under each of `count` keys."""
    block = f"SELECT copy FROM copy_keys WHERE key = ? ORDER BY copy DESC LIMIT {MOST_COMPARED}"
    blocks = " UNION ALL ".join([f"SELECT * FROM ({block})"] * count)
    return f"SELECT id, study, traits FROM copies WHERE id IN ({blocks})"
