"""CSV and TSV. The header row, wherever it is, gives the separator."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pico_allen.formats.readers.shared.columns import Columns
from pico_allen.formats.readers.shared.header_rows import (
    HEADER_SEARCH,
    Row,
    filled,
    find_header,
    table_entries,
)
from pico_allen.formats.readers.shared.reading import (
    REST_UNREAD,
    TOO_LARGE,
    Entry,
    Reading,
    register,
)
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

_SEPARATORS = ",\t;|"
_BAD_QUOTE = "a quote in the row is never closed, or stands inside a cell without being doubled"


class Layout(NamedTuple):
    """How a table is laid out: `line` is the header's first line and `last_line` its last."""

    separator: str
    line: int
    last_line: int
    columns: Columns
    #: The share of the rows under the header that are as wide as it is.
    regularity: float


def _allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))


def find_layout(head: str, reading: Reading) -> Layout | None:
    """The likeliest reading of `head` as a table."""
    _allow_long_cells()
    lines = [line + "\n" for line in head.split("\n")]
    layouts = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, start = [], 1
        for cells in reader:
            if filled(cells):
                rows.append((start, reader.line_num, cells))
            start = reader.line_num + 1
            if len(rows) == HEADER_SEARCH:
                break
        if rows:
            index, columns = find_header([cells for _, _, cells in rows], reading)
            width = len(columns.header)
            same = [len(cells) == width for _, _, cells in rows[index + 1 :]]
            regularity = sum(same) / len(same) if same and width > 1 else 0.0
            layouts.append(Layout(separator, *rows[index][:2], columns, regularity))
    return max(
        layouts,
        key=lambda layout: (layout.columns.score, layout.regularity, len(layout.columns.header)),
        default=None,
    )


def is_table(head: str, reading: Reading) -> bool:
    """Whether `head` is a table, and not prose that happens to have commas."""
    layout = find_layout(head, reading)
    if layout is None:
        return False
    header, score = layout.columns.header, layout.columns.score
    if len(header) == 1:
        named = reading.abstract_column is not None or reading.title_column is not None
        return score > 0 and (named or head.lstrip().partition("\n")[2].startswith('"'))
    if score >= 5 or (score == 4 and len(header) == 2):
        return True
    wordy = sum(name.count(" ") > 4 or name.endswith(".") for name in header)
    line = head.split("\n")[layout.line - 1]
    spaced = layout.separator != "\t" and f"{layout.separator} " in line and '"' not in line
    if score >= 2 and layout.line == 1 and not wordy:
        return not spaced or layout.regularity >= 0.5
    return layout.regularity >= 0.8 and wordy <= len(header) // 4 and (score > 2 or not spaced)


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The rows under the header. Lines above it, such as a search's description, are not kept."""
    layout = find_layout(stream.head, reading)
    if layout is None:
        return
    reading.format = "tsv" if layout.separator == "\t" else "csv"
    lines = islice(reading.lines_or_gaps(stream), layout.last_line, None)
    rows = Rows(lines, layout.separator, len(layout.columns.header), reading)
    yield from table_entries(layout.columns, layout.line, rows, reading)


class Rows:
    """Rows whose quotes are checked, so that one stray quote cannot swallow the rows after it."""

    def __init__(
        self,
        lines: Iterator[tuple[int, str | None]],
        separator: str,
        width: int | None,
        reading: Reading,
    ) -> None:
        _allow_long_cells()
        self._lines = lines
        self._separator = separator
        self._width = width
        self._reading = reading
        self._returned: deque[tuple[int, str]] = deque()
        self._taken: list[tuple[int, str]] = []
        self._size = 0
        #: The characters that may yet be read a second time, which keeps the time linear.
        self._credit = 2**20

    def __iter__(self) -> Iterator[Row]:
        is_lost = False
        while True:
            self._taken, self._size = [], 0
            cells = self._parse(self._take(), strict=True)
            if not self._taken:
                return
            number, line = self._taken[0]
            row = Row(number, cells or [])
            if self._size > MAX_RECORD_SIZE and len(self._taken) == 1:
                row = Row(number, [], TOO_LARGE)
            elif cells is None or (len(cells) != self._width and len(self._taken) > 1):
                row = self._recover(cells, number, line)
            elif self._width == 1 and len(cells) > 1 and not line.startswith('"'):
                row = Row(number, [line.rstrip("\n")])
            if row.cells in (["\x1a"], ["```"]) or not (row.fault or filled(row.cells)):
                continue
            if is_lost and 0 < len(row.cells) < (self._width or 0):
                row = Row(number, [], "the line seems to be more of the damaged row above")
            is_lost = not row.cells
            yield row

    def _take(self) -> Iterator[str]:
        while self._size <= MAX_RECORD_SIZE:
            if self._returned:
                number, line = self._returned.popleft()
                self._credit -= len(line)
            elif (item := next(self._lines, None)) is None:
                return
            else:
                number, line = item[0], item[1] or ""
                self._credit += 20 * len(line)
            if line == "\n" and not self._taken:
                continue
            self._taken.append((number, line))
            self._size += len(line) or MAX_RECORD_SIZE + 1
            yield line

    def _parse(self, lines: Iterator[str], *, strict: bool) -> list[str] | None:
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)
        try:
            return next(reader, None)
        except csv.Error:
            return None

    def _recover(self, cells: list[str] | None, number: int, line: str) -> Row:
        """Read the first line taken as a row on its own, and give the others back."""
        text = line.rstrip("\n")
        plain = text.split(self._separator)
        # Web of Science and RefWorks do not quote, so a quote there is just a character.
        width = self._width or 0
        unquoted = self._separator == "\t" and len(plain) >= width - 1 and not filled(plain[width:])
        if cells is not None and not unquoted:
            return Row(number, cells)
        if self._credit < 0 or (self._size > MAX_RECORD_SIZE and not unquoted):
            # Where the cell ends cannot be told, and its lines must not pass for rows.
            cause = _BAD_QUOTE if self._credit < 0 else f"{TOO_LARGE}, or has an unclosed quote"
            raise self._reading.error(f"{cause}; {REST_UNREAD}", number)
        self._returned.extendleft(reversed(self._taken[1:]))
        if unquoted:
            return Row(number, plain)
        if text.count('"') % 2 == 0 and len(loose := self._split_loosely(text)) == width:
            return Row(number, loose, "the row has quotes inside a cell that are not doubled")
        return Row(number, [], _BAD_QUOTE)

    def _split_loosely(self, text: str) -> list[str]:
        """Split only at separators that have an even number of quotes before them."""
        cells: list[list[str]] = []
        quotes = 0
        for part in text.split(self._separator):
            if quotes % 2 == 0:
                cells.append([])
            cells[-1].append(part)
            quotes += part.count('"')
        joined = (self._separator.join(parts).strip() for parts in cells)
        return [c[1:-1].replace('""', '"') if c[:1] == c[-1:] == '"' else c for c in joined]


register("csv", read_entries)
