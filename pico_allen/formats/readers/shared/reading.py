"""What a reader is, what it is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pico_allen.errors import ColumnError, InputError
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.source import Withdrawal
from pico_allen.streams import MAX_RECORD_SIZE, LineTooLong, TextStream

BLANK = "the record has no title, abstract, authors or identifier"
TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_SIZE:,} characters"
REST_UNREAD = "nothing from here on was read"


class Entry(NamedTuple):
    """One record as a reader found it. `fields` is `None` if its JSON is its own original."""

    document: Document
    line: int
    fields: dict[str, Any] | None


@dataclass
class Reading:
    """One pass over one file. The columns are those of `pico_allen.read`."""

    name: str
    reporter: Reporter
    abstract_column: str | None = None
    title_column: str | None = None
    #: The name for `source`. A reader may refine it, as from "csv" to "tsv".
    format: str = ""
    #: Records met so far, the skipped ones included, so that positions match the file.
    position: int = 0
    #: What a place in this file is called.
    unit: str = "line"
    #: Whether the user has been told that the file has no abstracts.
    lacks_abstracts: bool = False
    #: Whether it is read for training or scoring, where a table's rows must be sentences.
    is_corpus: bool = False
    #: Whether JSON records that the models can take as they are must be left untouched.
    keeps_json: bool = False

    def error(self, cause: str, line: int | None = None) -> InputError:
        """A fault in this file. Raising it ends the file, and keeps the records so far."""
        return InputError(cause, self.name, None if line is None else f"{self.unit} {line}")

    def ask(self, cause: str, columns: Iterable[str], line: int | None = None) -> ColumnError:
        """The fault that only the user can mend, by choosing among `columns`."""
        return ColumnError(cause, self.name, self.error(cause, line).place, list(columns))

    def skip(self, cause: str, line: int) -> None:
        """Report a damaged record."""
        self.position += 1
        self.reporter.problem(self.error(cause, line))

    def warn(self, cause: str, line: int | None = None) -> None:
        """Report a record that was repaired or is suspect."""
        self.reporter.warning(self.error(cause, line))

    def unless_blank(self, document: Document, line: int, fields: dict[str, Any]) -> list[Entry]:
        """The record's entry, or a report and none if nothing tells which study it is."""
        if document.is_blank:
            self.skip(BLANK, line)
        return [] if document.is_blank else [Entry(document, line, fields)]

    def lines(self, stream: TextStream) -> Iterator[tuple[int, str]]:
        """Numbered lines, with their line ends. Those over the limit are reported and left out."""
        for number, line in self.lines_or_gaps(stream):
            if line is None:
                self.skip(TOO_LARGE, number)
            else:
                yield number, line

    def lines_or_gaps(self, stream: TextStream) -> Iterator[tuple[int, str | None]]:
        """Like `lines`, with `None` for a line over the limit, whose record must be skipped."""
        while True:
            try:
                line = stream.readline()
            except LineTooLong:
                yield stream.line_number, None
                continue
            if not line:
                return
            yield stream.line_number, line


class Format(NamedTuple):
    """
    An input format, and how it is told from the first part of a file.

    # Parameters

    name : `str`
        What `source` calls it.
    read : `Callable[[TextStream, Reading], Iterable[Entry | Withdrawal]]`
        With `magic`, it is given chunks of bytes in place of the stream.
    magic : `tuple[bytes, ...]`
        The bytes that a binary format starts with.
    opens : `Callable[[str], object]`, optional
        Whether a text that starts so is surely in this format. This is asked first.
    signature : `str`, optional
        A pattern for a line that gives the format away. The one nearest to the start wins.
    hint : `str`, optional
        A pattern that counts only if no signature is found and the file is not a table.
    """

    name: str
    read: Callable[[Any, Reading], Iterable[Entry | Withdrawal]]
    magic: tuple[bytes, ...] = ()
    opens: Callable[[str], object] | None = None
    signature: str | None = None
    hint: str | None = None


FORMATS: dict[str, Format] = {}


def register(name: str, read: Callable[[Any, Reading], Any], **signs: Any) -> None:
    """Add an input format. The arguments are those of `Format`."""
    FORMATS[name] = Format(name, read, **signs)
