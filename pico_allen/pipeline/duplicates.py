"""Mark or merge the documents that repeat an earlier one, across files."""

from __future__ import annotations

import pickle
import sqlite3
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from pico_allen.pipeline.copies import TABLES, Copies, Finding
from pico_allen.pipeline.ingest import Item
from pico_allen.pipeline.merging import merged
from pico_allen.pipeline.traits import describe
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import OtherCopy
from pico_allen.record.source import Original
from pico_allen.scratch import no_room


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
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -131072; {TABLES};"
            "CREATE TABLE studies (id INTEGER PRIMARY KEY, mention BLOB NOT NULL)"
        )
        self._copies = Copies(self._connection)

    def original_of(self, document: Document) -> Original | None:
        """The earlier record that `document` repeats. It is remembered either way."""
        return self._original(self._add(document))

    def marked(self, items: Iterable[Item], reporter: Reporter, drop: bool) -> Iterator[Item]:
        """
        Pass on labelled items, so that a record which is refused is nobody's original. With
        `drop`, each study's copies become one document, once the last item has been seen.
        """
        try:
            marked = self._marked(items, reporter)
            yield from self._studies(marked, reporter) if drop else marked
        except sqlite3.OperationalError as error:
            raise no_room(error) from None

    def _marked(self, items: Iterable[Item], reporter: Reporter) -> Iterator[Item]:
        unsure = 0
        for item in items:
            if isinstance(item, Document):
                finding = self._add(item)
                self._mark(item, finding)
                unsure += finding.unsure is not None
            yield item
        if unsure:
            reporter.say(f'{unsure} possible duplicate(s) were kept; see "May repeat" in Flags')

    def _add(self, document: Document) -> Finding:
        traits = describe(document)
        keys = traits.keys()
        finding = self._copies.find(traits, keys)
        if finding.same:
            study, reason = finding.same.study, finding.same.comparison.reason
        else:
            first = pickle.dumps(tuple(mention(document, "", is_merged=False)))
            study = self._execute("INSERT INTO studies VALUES (NULL, ?)", (first,)).lastrowid or 0
            reason = ""
        self._copies.add(traits, keys, study, 0, None, reason)
        return finding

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

    def _studies(self, items: Iterable[Item], reporter: Reporter) -> Iterator[Item]:
        """One document for each study, in the order of their first copies."""
        earlier = self._execute("SELECT coalesce(max(id), 0) FROM copies").fetchone()[0]
        with tempfile.TemporaryFile() as spool:
            ends = array("Q", [0])
            for item in items:
                if isinstance(item, Document):
                    try:
                        ends.append(ends[-1] + spool.write(pickle.dumps(item)))
                    except OSError as error:
                        raise no_room(error.strerror) from None
                    reporter.advance(1)
                else:
                    yield item

            def read(copy: int) -> Document:
                start, end = ends[copy - earlier - 1 : copy - earlier + 1]
                spool.seek(start)
                return pickle.loads(spool.read(end - start))

            query = "SELECT study, id, reason FROM copies WHERE id > ? ORDER BY study, id"
            for _, rows in groupby(self._execute(query, (earlier,)), itemgetter(0)):
                copies = ((read(copy), reason) for _, copy, reason in rows)
                # Its progress was told when its copies were labelled, and is told again from here.
                reporter.advance(-1)
                yield _one_study(copies, reporter)


def _one_study(copies: Iterator[tuple[Document, str]], reporter: Reporter) -> Document:
    """The merge of a study's copies, which it lists with their reasons."""
    document, _ = next(copies)
    others: list[OtherCopy] = []
    for copy, reason in copies:
        others = others or [mention(document, "", is_merged=True), *document.other_copies]
        others += [mention(copy, reason, is_merged=True), *copy.other_copies]
        document = merged(document, copy)
        reporter.counts.read += 1
        reporter.counts.duplicate += 1
    if others:
        document.other_copies = others
    return document
