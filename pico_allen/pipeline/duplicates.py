"""Mark or merge the documents that repeat an earlier one, across files."""

from __future__ import annotations

import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from pico_allen.errors import InputError
from pico_allen.pipeline.copies import TABLES, Copies, Finding
from pico_allen.pipeline.ingest import Item
from pico_allen.pipeline.merging import merged
from pico_allen.pipeline.traits import describe
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import OtherCopy
from pico_allen.record.source import Original


def mention(document: Document, reason: str, *, is_merged: bool) -> OtherCopy:
    """`document`, as another copy of its study lists it."""
    file, _, position, *_ = document.source or (None, None, None)
    citation = document.citation
    name = citation.id if citation.id != "" else citation.pmid or None
    return OtherCopy(is_merged, reason, file, position, name, citation.title)


class Duplicates:
    """The studies seen so far. They lie in a temporary file, so memory does not grow."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._execute = self._connection.execute
        self._connection.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536; {TABLES};"
            "CREATE TABLE studies (id INTEGER PRIMARY KEY, mention BLOB NOT NULL)"
        )
        self._copies = Copies(self._connection)

    def original_of(self, document: Document) -> Original | None:
        """The earlier record that `document` repeats. It is remembered either way."""
        return self._original(self._add(document)[1])

    def marked(self, items: Iterable[Item], reporter: Reporter, drop: bool) -> Iterator[Item]:
        """
        Pass on labelled items, so that a record which is refused is nobody's original. With
        `drop`, each study's copies become one document, once the last item has been seen.
        """
        unsure = 0
        try:
            for item in items:
                if isinstance(item, Document):
                    copy, finding = self._add(item)
                    self._mark(item, finding)
                    unsure += finding.unsure is not None
                    if drop:
                        self._execute(
                            "INSERT INTO copy_bodies VALUES (?, ?)", (copy, pickle.dumps(item))
                        )
                        reporter.advance(1)
                        continue
                yield item
            if drop:
                yield from self._studies(reporter)
        except sqlite3.OperationalError as error:
            raise InputError(f"the temporary folder cannot hold the records: {error}") from None
        if unsure:
            reporter.say(f'{unsure} possible duplicate(s) were kept; see "May repeat" in Flags')

    def _add(self, document: Document) -> tuple[int, Finding]:
        traits = describe(document)
        keys = traits.keys()
        finding = self._copies.find(traits, keys)
        if finding.same:
            study, reason = finding.same.study, finding.same.comparison.reason
        else:
            first = pickle.dumps(tuple(mention(document, "", is_merged=False)))
            study = self._execute("INSERT INTO studies VALUES (NULL, ?)", (first,)).lastrowid or 0
            reason = ""
        return self._copies.add(traits, keys, study, 0, None, reason), finding

    def _first_of(self, study: int) -> OtherCopy:
        row = self._execute("SELECT mention FROM studies WHERE id = ?", (study,)).fetchone()
        return OtherCopy(*pickle.loads(row[0]))

    def _original(self, finding: Finding) -> Original | None:
        if finding.same is None:
            return None
        first = self._first_of(finding.same.study)
        return Original(first.file, first.position, first.id, finding.same.comparison.by)

    def _mark(self, document: Document, finding: Finding) -> None:
        if finding.same or document.came_labelled:
            document.duplicate_of = self._original(finding)
        others = [each for each in document.other_copies if each.merged]
        if unsure := finding.unsure:
            others.append(self._first_of(unsure.study)._replace(reason=unsure.comparison.reason))
        document.other_copies = others

    def _studies(self, reporter: Reporter) -> Iterator[Document]:
        rows = self._execute(
            "SELECT study, reason, body FROM copies JOIN copy_bodies ON copy = id "
            "ORDER BY study, id"
        )
        for _, group in groupby(rows, itemgetter(0)):
            copies = iter(group)
            document = pickle.loads(next(copies)[2])
            others: list[OtherCopy] = []
            for _, reason, body in copies:
                copy = pickle.loads(body)
                others = others or [mention(document, "", is_merged=True), *document.other_copies]
                others += [mention(copy, reason, is_merged=True), *copy.other_copies]
                document = merged(document, copy)
                reporter.counts.read += 1
                reporter.counts.duplicate += 1
            if others:
                document.other_copies = others
            # Its progress was told when its copies were labelled, and the caller tells it again.
            reporter.advance(-1)
            yield document
