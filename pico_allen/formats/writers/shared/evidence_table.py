"""The evidence table of many records, whose columns are known only once all have been seen."""

from __future__ import annotations

import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from pico_allen.formats.own_table import CHECKSUMS
from pico_allen.formats.writers.shared.characters import printable
from pico_allen.formats.writers.shared.evidence_row import Row, checksums, evidence_row
from pico_allen.record.document import Document
from pico_allen.record.source import as_text

Cell = str | int | float

#: Once the users' fields fill this many columns, new ones share a column. Otherwise records that
#: each have their own keys would give a table as wide as it is long.
MAX_USER_COLUMNS = 500
OTHER_FIELDS = "Other fields"

_PUBMED_COLUMNS = ("Volume", "Issue", "MedlinePgn", "ISSN", "Language", "PublicationType")


@dataclass
class Column:
    """One column: ours, or a field of the user's files."""

    key: str
    is_ours: bool
    heading: str = ""
    #: The length of its longest text, in the UTF-16 units that Excel counts.
    longest: int = 0
    #: Whether this field of the user's says anything that our column of the same name does not.
    differs: bool = False


@contextmanager
def evidence_table(
    documents: Iterable[Document],
) -> Iterator[tuple[list[Column], Iterator[list[Cell]]]]:
    """
    Yield the table's columns and its rows, which wait in a temporary file meanwhile.

    Our columns come first. A user's column with the name of one of ours is left out if the two
    agree in every row, and is otherwise headed `NAME (original)`.
    """
    our_columns = {key: Column(key, True) for key in _our_cells(Document({}))}
    order = list(our_columns)
    their_columns: dict[str, Column] = {}
    count = 0
    with tempfile.TemporaryFile() as spool:
        for document in documents:
            ours = {key: _cell(value) for key, value in _our_cells(document).items()}
            theirs = {key: _cell(value) for key, value in _user_columns(document).items()}
            if len(their_columns) >= MAX_USER_COLUMNS:
                new = [key for key in theirs if key not in their_columns or key == OTHER_FIELDS]
                if lines := [f"{printable(key)}: {theirs.pop(key)}" for key in new]:
                    theirs[OTHER_FIELDS] = "\n".join(lines)
            previous = order[0]
            for key, cell in ours.items():
                if key not in our_columns:
                    our_columns[key] = Column(key, True)
                    order.insert(order.index(previous) + 1, key)
                _measure(our_columns[key], cell)
                previous = key
            namesakes = {key.casefold(): str(cell) for key, cell in ours.items()}
            for key, cell in theirs.items():
                if (column := their_columns.get(key)) is None:
                    column = their_columns[key] = Column(key, False)
                if cell != "":
                    _measure(column, cell)
                    column.differs = column.differs or str(cell) != namesakes.get(key.casefold())
            pickle.dump((ours, theirs), spool)
            count += 1
        columns = _name_columns([our_columns[key] for key in order], their_columns.values())
        yield columns, _rows(spool, count, columns)


def _our_cells(document: Document) -> Row:
    row = evidence_row(document)
    return row | {CHECKSUMS: checksums(document, row)}


def _user_columns(document: Document) -> dict[str, Any]:
    fields = document.own_fields()
    if (document.source and document.source.format) != "pubmed-xml":
        return fields
    # PubMed's XML has a hundred kinds of element, and nothing of the user's own.
    columns = {}
    for path, value in fields.items():
        if "/" not in path or (path := path.rpartition("/")[2]) in _PUBMED_COLUMNS:
            columns[path] = value
    return columns


def _cell(value: Any) -> Cell:
    """Numbers that a spreadsheet holds exactly stay numbers, and all else becomes text."""
    if type(value) is str:
        return printable(value)
    if type(value) in (int, float) and abs(value) < 10**15 and math.isfinite(value):
        return value
    return printable(as_text(value))


def _measure(column: Column, cell: Cell) -> None:
    text = str(cell)
    length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    column.longest = max(column.longest, length)


def _name_columns(ours: list[Column], theirs: Iterable[Column]) -> list[Column]:
    for column in ours:
        column.heading = printable(column.key)
    our_names = {column.key.casefold() for column in ours}
    kept = [column for column in theirs if column.differs or column.key.casefold() not in our_names]
    taken = our_names | {column.key.casefold() for column in kept}
    for column in kept:
        column.heading = printable(column.key)
        if column.key.casefold() in our_names:
            while column.heading.casefold() in taken:
                column.heading += " (original)"
            taken.add(column.heading.casefold())
    return ours + kept


def _rows(spool: IO[bytes], count: int, columns: list[Column]) -> Iterator[list[Cell]]:
    spool.seek(0)
    for _ in range(count):
        ours, theirs = pickle.load(spool)
        yield [(ours if column.is_ours else theirs).get(column.key, "") for column in columns]
