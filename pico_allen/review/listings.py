"""What a review holds, for a person to check: its files, merges, unsure pairs and decisions."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any, NamedTuple

from pico_allen.pipeline.duplicates import mention
from pico_allen.record.document import Document
from pico_allen.record.screening import Decision, OtherCopy
from pico_allen.review.holdings import Holdings
from pico_allen.review.intake import file_name_of
from pico_allen.review.store import NotFound, Store

# One row for each two studies that are apart, and that no person has said are different.
_UNSURE = """
    SELECT first, second, unsure.reason, a.study, b.study, min(first), sum(settled) AS answers
    FROM unsure JOIN copies a ON a.id = first JOIN copies b ON b.id = second
    WHERE a.study != b.study GROUP BY min(a.study, b.study), max(a.study, b.study)
    HAVING answers = 0
"""
_MERGED = "SELECT study FROM copies WHERE study IS NOT NULL GROUP BY study HAVING count(*) > 1"


class FileCounts(NamedTuple):
    """
    One file of a review. `read` is `new + duplicates + withdrawn`.

    # Parameters

    new : `int`
        Records that were the first copy of their study.
    duplicates : `int`
        Records that repeat one in this file or in an earlier one.
    withdrawn : `int`
        Records of studies that a PubMed update file has since deleted.
    skipped : `int`
        Damaged records, which do not count as read.
    finished : `bool`
        `False` while the file is being added, or if that was cut short. Adding it again ends it.
    messages : `tuple[str, ...]`
        The first of its warnings and problems.
    """

    id: int
    name: str
    read: int
    new: int
    duplicates: int
    withdrawn: int = 0
    skipped: int = 0
    finished: bool = True
    messages: tuple[str, ...] = ()


class Copy(NamedTuple):
    """A record as it was read. `reason` says why it was merged, and is empty for the first."""

    id: int
    study: int
    file: str
    position: int | None
    reason: str
    document: Document

    @property
    def record(self) -> dict[str, Any]:
        """The document in the JSON contract."""
        return self.document.to_json()


class UnsurePair(NamedTuple):
    """Two records that are kept as two studies, and may be one."""

    first: Copy
    second: Copy
    reason: str


class Listings:
    """Reads a review inside one transaction. In format 1, nothing is merged or decided."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._execute = store.connection.execute
        self._is_old = store.version == 1

    def study(self, key: int) -> int:
        """The study that a key stands for now, which is another if a person has merged the two."""
        if type(key) is int and 0 < key < 2**63:
            if self._execute("SELECT 1 FROM studies WHERE id = ?", (key,)).fetchone():
                return key
            query = "SELECT study FROM copies WHERE former_study = ? AND study IS NOT NULL"
            for (study,) in self._rows(query, key):
                return study
        raise NotFound(f"has no study {key!r}", self._store.name)

    def files(self) -> list[FileCounts]:
        if self._is_old:
            studies = self._execute("SELECT id FROM studies ORDER BY id")
            names = Counter(file_name_of(self._store.existing_document(key)) for (key,) in studies)
            return [FileCounts(k, name, n, n, 0) for k, (name, n) in enumerate(names.items(), 1)]
        firsts = "SELECT min(id) FROM copies WHERE study IS NOT NULL GROUP BY study"
        new = dict(
            self._rows(f"SELECT file, count(*) FROM copies WHERE id IN ({firsts}) GROUP BY file")
        )
        rows = self._rows("SELECT file, count(*), count(study) FROM copies GROUP BY file")
        counts = {
            file: (read, new.get(file, 0), held - new.get(file, 0), read - held)
            for file, read, held in rows
        }
        return [
            FileCounts(
                file,
                name,
                *counts.get(file, (0, 0, 0, 0)),
                skipped,
                bool(finished),
                tuple(json.loads(messages)),
            )
            for file, name, skipped, finished, messages in self._rows(
                "SELECT id, name, skipped, finished, messages FROM files ORDER BY id"
            )
        ]

    def copy(self, copy: int) -> Copy:
        query = (
            "SELECT study, name, position, reason FROM copies JOIN files ON files.id = file "
            "WHERE copies.id = ? AND study IS NOT NULL"
        )
        for row in self._rows(query, copy) if type(copy) is int and 0 < copy < 2**63 else ():
            return Copy._make((copy, *row, Holdings(self._store).copy_document(copy)))
        raise NotFound(f"has no copy {copy!r}", self._store.name)

    def copies(self, study: int) -> list[Copy]:
        if self._is_old:
            document = self._store.existing_document(study)
            number = self._execute(
                "SELECT count(*) FROM studies WHERE id <= ?", (study,)
            ).fetchone()[0]
            position = document.source.position if document.source else None
            return [Copy(number, study, file_name_of(document), position, "", document)]
        rows = self._rows("SELECT id FROM copies WHERE study = ? ORDER BY id", study)
        return [self.copy(copy) for (copy,) in rows]

    def merged_studies(self) -> list[int]:
        return [study for (study,) in self._rows(_MERGED)]

    def unsure_rows(self) -> list[tuple[int, int, str, int, int]]:
        """Each pair's two copies, its reason, and their two studies."""
        return sorted(row[:5] for row in self._rows(_UNSURE))

    def other_copies(self, study: int, doubts: list[tuple[int, str]]) -> list[OtherCopy]:
        """A study's merged copies, and those `doubts`, each a copy and a reason, for an export."""
        several = len(self._rows("SELECT 1 FROM copies WHERE study = ? LIMIT 2", study)) > 1
        copies = self.copies(study) if several else []
        others = [mention(copy.document, copy.reason, is_merged=True) for copy in copies]
        return others + [
            mention(self.copy(copy).document, reason, is_merged=False) for copy, reason in doubts
        ]

    def decisions(self) -> dict[int, Decision]:
        rows = self._rows("SELECT study, decision, reason, note FROM decisions ORDER BY turn")
        return {study: Decision(*rest) for study, *rest in rows}

    def revisions(self) -> dict[int, int]:
        column = "0" if self._is_old else "revision"
        return dict(self._execute(f"SELECT id, {column} FROM studies ORDER BY id"))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return [] if self._is_old else self._execute(query, parameters).fetchall()
