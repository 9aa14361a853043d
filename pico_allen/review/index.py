"""The search index, as Python code uses it."""

from __future__ import annotations

import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from typing import Any, NamedTuple, Self

from pico_allen.errors import InputError
from pico_allen.extraction import with_facts
from pico_allen.files import PathLike
from pico_allen.formats.readers.shared.citations import as_pmid
from pico_allen.record.document import Document
from pico_allen.record.source import Withdrawal
from pico_allen.review.database import Database
from pico_allen.review.hits import Hit, make_hit
from pico_allen.review.holdings import Holdings
from pico_allen.review.intake import Intake
from pico_allen.review.matcher import Matcher
from pico_allen.review.migration import migrate
from pico_allen.review.query import parse
from pico_allen.review.query_tree import Node, as_text, wanted_terms, widened
from pico_allen.review.search_fields import USUAL_FIELDS, in_order
from pico_allen.review.searcher import Searcher, Verdicts
from pico_allen.review.store import Store, pack

_BATCH_SIZE = 256
_LARGEST_INTEGER = 2**63 - 1


class Wider(NamedTuple):
    """A query without its fields, and how many more records it finds."""

    query: str
    more: int


class Index:
    """
    Labelled records in one SQLite file, searchable by role.

    ```python
    with Index("review.db") as index:
        for hit in index.search("objective:covid-19 AND methods:remdesivir"):
            print(hit.record["title"], [hit.record["sentences"][k] for k in hit.sentences])
    ```

    An `Index` is one connection, for one thread at a time. Any number of them may search a
    file while another adds to it. A bad query raises `QueryError`.

    # Parameters

    path : `str | os.PathLike`
        The index file.
    create : `bool`, optional (default = `False`)
        Whether to start an empty index if there is no such file.

    # Attributes

    changes : `Counter[str]`
        How many records this object has `"added"`, `"updated"` and `"deleted"`, and how many
        it `"kept"` because the new copy had no abstract.
    """

    def __init__(self, path: PathLike, *, create: bool = False) -> None:
        self._database = Database(path, create)
        self.changes: Counter[str] = Counter()
        self._verdicts: tuple[object, Verdicts] = None, {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file."""
        self._database.close()

    def __len__(self) -> int:
        with self._database.reading() as connection:
            return connection.execute("SELECT count(*) FROM studies").fetchone()[0]

    @property
    def models(self) -> dict[str, str]:
        """The name and checksum of each model that labelled the records."""
        with self._reading() as (_, store):
            return store.models or {}

    @property
    def fields(self) -> list[str]:
        """The fields that a query may name."""
        with self._reading() as (_, store):
            return _fields(store)

    def add(self, records: Iterable[Mapping[str, Any] | Document]) -> int:
        """
        Store labelled records, and return how many were given. A study that is already there
        is merged with its new copy. Each batch of a few hundred is stored whole or not at all.
        """
        return self._add(records, Intake())

    def _add(self, records: Iterable[Mapping[str, Any] | Document], intake: Intake) -> int:
        packed = (_checked(record, number) for number, record in enumerate(records, 1))
        total = 0
        # A batch is gathered first, so that no lock is held while `records` runs a model.
        while batch := list(islice(packed, _BATCH_SIZE)):
            with self._writing() as store:
                outcomes = intake.put(Holdings(store), batch)
            self.changes.update(outcomes)
            total += len(batch)
        return total

    def delete(self, pmids: Iterable[str | int] | str | int) -> int:
        """Remove the records with these PMIDs, and return how many of them were there."""
        listed = [pmids] if isinstance(pmids, str | int) else pmids
        cleaned = [as_pmid(str(pmid)) for pmid in listed]
        with self._writing() as store:
            deleted = sum(Holdings(store).withdraw(int(pmid)) for pmid in cleaned if pmid)
        self.changes["deleted"] += deleted
        return deleted

    def take(self, items: Iterable[Document | Withdrawal], intake: Intake | None = None) -> None:
        """The pipeline's sink: add the documents and delete the withdrawn PMIDs, in order."""
        stream: Iterable[Any] = items
        for withdrawn, group in groupby(stream, lambda item: isinstance(item, Withdrawal)):
            if withdrawn:
                self.delete(item.pmid for item in group)
            else:
                self._add(group, intake or Intake())

    def search(self, query: str, *, limit: int | None = 20, offset: int = 0) -> list[Hit]:
        """The best `limit` hits after the first `offset`. Ties keep the order of adding."""
        with self._searching(query) as (searcher, node, store):
            rows = searcher.ranked(node, *_window(limit, offset))
            found = [(store.existing_document(study), score) for study, score in rows]
        matcher = Matcher(wanted_terms(node))
        return [make_hit(record, score, matcher) for record, score in found]

    def count(self, query: str | None = None) -> int:
        """The number of hits, or with no query, of records."""
        if query is None:
            return len(self)
        with self._searching(query) as (searcher, node, _):
            return searcher.count(node)

    def without_fields(self, query: str) -> Wider | None:
        """
        The query with its words sought anywhere in the title and abstract, and how many more
        records that finds. `None` if it has no such field: `year`, `author` and the like stay.
        """
        with self._searching(query) as (searcher, node, _):
            if (wider := widened(node)) == node:
                return None
            return Wider(as_text(wider), len(searcher.studies(wider) - searcher.studies(node)))

    def by_year(self, query: str | None = None) -> dict[int | None, int]:
        """The number of hits in each year that has any, in order; `None`, for no year, is last."""
        if query is None:
            with self._reading() as (connection, store):
                return Searcher(connection, store, {}).by_year(None)
        with self._searching(query) as (searcher, node, _):
            return searcher.by_year(node)

    def records(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Iterator[dict[str, Any]]:
        """
        The records of all hits, best first, read as they are needed. With no query, all records
        in the order in which they were first added. The hits are fixed by this call, and no lock
        is held afterwards: one that is deleted before its turn is left out.
        """
        return (document.to_json() for document in self._stored(query, limit, offset))

    def documents(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Iterator[Document]:
        """Like `records`, with facts worked out for any record that was stored without them."""
        return map(with_facts, self._stored(query, limit, offset))

    def _stored(self, query: str | None, limit: int | None, offset: int) -> Iterator[Document]:
        window = _window(limit, offset)
        if query is not None:
            with self._searching(query) as (searcher, node, _):
                return self._stream(array("q", (row[0] for row in searcher.ranked(node, *window))))
        with self._reading() as (connection, _):
            rows = connection.execute("SELECT id FROM studies ORDER BY id LIMIT ? OFFSET ?", window)
            return self._stream(array("q", (row[0] for row in rows)))

    @contextmanager
    def _searching(self, query: str) -> Iterator[tuple[Searcher, Node, Store]]:
        with self._reading() as (connection, store):
            # One query is usually counted, ranked and widened in turn. NEAR reads records once.
            others = connection.execute("PRAGMA data_version").fetchone()[0]
            if self._verdicts[0] != (state := (query, others, connection.total_changes)):
                self._verdicts = state, {}
            searcher = Searcher(connection, store, self._verdicts[1])
            yield searcher, parse(query, _fields(store)), store

    def _stream(self, studies: Sequence[int]) -> Iterator[Document]:
        for start in range(0, len(studies), 64):
            with self._reading() as (_, store):
                records = [store.document(study) for study in studies[start : start + 64]]
            yield from filter(None, records)

    @contextmanager
    def _reading(self) -> Iterator[tuple[sqlite3.Connection, Store]]:
        with self._database.reading() as connection:
            yield connection, Store(connection, self._database.name)

    @contextmanager
    def _writing(self) -> Iterator[Store]:
        with self._database.writing() as connection:
            store = Store(connection, self._database.name)
            migrate(store)
            yield store


def _fields(store: Store) -> list[str]:
    names = [layer.field for layer in store.layers]
    return in_order(names or USUAL_FIELDS)


def _window(limit: int | None, offset: int) -> tuple[int, int]:
    if offset < 0 or (limit is not None and limit < 0):
        raise InputError("the limit and the offset cannot be negative")
    return -1 if limit is None else min(limit, _LARGEST_INTEGER), min(offset, _LARGEST_INTEGER)


def _checked(record: Mapping[str, Any] | Document, number: int) -> tuple[Document, bytes]:
    try:
        if not isinstance(record, Document):
            record = Document.from_json(record if isinstance(record, Mapping) else {})
            record.check_labelled()
        return record, pack(record)
    except InputError as error:
        raise error.at(place=f"record {number}") from None
