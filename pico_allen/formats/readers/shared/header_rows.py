"""From rows of cells to records: what CSV, TSV and workbooks have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from pico_allen.formats.readers.shared.columns import Columns
from pico_allen.formats.readers.shared.formulas import unguard
from pico_allen.formats.readers.shared.reading import Entry, Reading
from pico_allen.formats.readers.shared.sentence_rows import SAMPLE_ROWS
from pico_allen.streams import with_head

#: A header must be among this many first rows that are not empty.
HEADER_SEARCH = 40
#: The cells of this many rows show what the columns hold.
_SAMPLE = 100

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?[ 0-9]*", re.IGNORECASE)


class Row(NamedTuple):
    """A row and its first line. One with a `fault` was repaired or, if it has no cells, lost."""

    line: int
    cells: list[str]
    fault: str = ""

    def report(self, reading: Reading) -> None:
        """Tell of its fault, if it has one. This waits for its turn, so positions stay right."""
        if self.fault:
            (reading.warn if self.cells else reading.skip)(self.fault, self.line)


def filled(cells: Sequence[str]) -> int:
    """How many of `cells` are not empty."""
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[Sequence[str]], reading: Reading) -> tuple[int, Columns]:
    """The index of the row with most known column names or, failing that, the first widest."""
    candidates = [Columns(row, reading) for row in rows]
    best = max(range(len(rows)), key=lambda index: candidates[index].score)
    if candidates[best].score < 2 or (filled(rows[best]) < 2 and best > 0 and filled(rows[0]) > 1):
        widths = [filled(row) for row in rows]
        usual = sorted(widths)[len(widths) // 2]
        best = next(index for index, width in enumerate(widths) if width >= usual)
    return best, candidates[best]


def table_entries(
    columns: Columns,
    header_line: int,
    rows: Iterable[Row],
    reading: Reading,
    *,
    may_be_guarded: bool = True,
) -> Iterator[Entry]:
    """The records in `rows`, which lie under the header."""
    # Excel keeps the apostrophes of our CSV when it saves that as a workbook.
    if may_be_guarded and "Source record" in columns.header:
        columns = Columns(list(map(unguard, columns.header)), reading)
        rows = (row._replace(cells=list(map(unguard, row.cells))) for row in rows)
    looked_at = SAMPLE_ROWS if columns.sentences.fit else _SAMPLE
    head, groups = with_head(((row,) for row in rows), (), lambda head: len(head) >= looked_at)
    first = [row.cells for row in head if not _is_header(row.cells, columns)]
    whole_rows = _as_wide_as_header(chain.from_iterable(groups), columns, reading)
    if columns.sentences.hold_sentences(first):
        yield from columns.sentences.entries(((row[0], row[1]) for row in whole_rows), header_line)
        return
    if reading.is_corpus:
        names = ", ".join(repr(name[:60]) for name in columns.header[:80] if name)
        cause = "a corpus needs a row for each sentence, under abstract_id, sentence and label"
        raise reading.error(f"{cause}; the columns are {names}", header_line)
    columns.check([row for row in first if not filled(row[len(columns.header) :])], header_line)
    named = max((index + 1 for index, name in enumerate(columns.header) if name), default=0)
    for line, cells, count in whole_rows:
        document = columns.to_document(cells)
        if not document.abstract and _TOTAL.fullmatch(next(filter(None, cells)).strip()):
            reading.warn("the row was taken for a total, not a record", line)
            continue
        if (document.is_blank and not document.citation.id) or (count == 1 and named > 2):
            reading.skip("the row is not a record: it has no title, abstract or identifier", line)
            continue
        if count < named:
            reading.warn(f"the row has only {count} of the header's {named} cells", line)
        yield Entry(document, line, columns.fields(cells))


def _as_wide_as_header(
    rows: Iterable[Row], columns: Columns, reading: Reading
) -> Iterator[tuple[int, list[str], int]]:
    """Each row's line, its cells, and how many it came with."""
    width = len(columns.header)
    for row in rows:
        row.report(reading)
        line, cells, count = row.line, row.cells, len(row.cells)
        if filled(cells[width:]):
            reading.skip(
                f"the row has {count} cells but the header has {width}; check its quotes", line
            )
            continue
        if not _is_header(cells, columns):
            yield line, cells[:width] + [""] * (width - count), count


def _is_header(cells: list[str], columns: Columns) -> bool:
    """The header comes again where exports were joined. A lost row, too, has nothing else."""
    return all(cell.strip() == name for cell, name in zip(cells, columns.header, strict=False))
