"""What every reader is given: the open file, the user's options, and where to report faults."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pico_allen.errors import InputError
from pico_allen.formats.streams import MAX_RECORD_SIZE, LineTooLong, TextStream

Record = dict[str, Any]

BLANK = "the record has no title, abstract, authors or identifier"
TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_SIZE:,} characters"

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    """One record as a reader found it. `fields` is `None` if the record is its own original."""

    record: Record
    line: int
    fields: dict[str, Any] | None


@dataclass
class Reading:
    """One pass over one file. The callbacks and columns are those of `pico_allen.read`."""

    name: str
    on_problem: Callable[[InputError], None] | None = None
    on_warning: Callable[[InputError], None] | None = None
    on_delete: Callable[[str], None] | None = None
    abstract_column: str | None = None
    title_column: str | None = None
    #: The name for `source`. A reader may refine it, as from "csv" to "tsv".
    format: str = ""
    #: Records met so far, the skipped ones included, so that positions match the file.
    position: int = 0
    deletions: int = 0
    #: What a place in this file is called.
    unit: str = "line"
    #: Whether the user has been told that the file has no abstracts.
    lacks_abstracts: bool = False
    #: What a callback raised to stop the reading, which must not be reported a second time.
    raised: InputError | None = None

    def error(self, cause: str, line: int | None = None) -> InputError:
        """A fault in this file."""
        return InputError(cause, self.name, None if line is None else f"{self.unit} {line}")

    def report(self, error: InputError) -> None:
        """Report that something was left unread, or raise if nobody listens."""
        if self.on_problem is None:
            raise error from None
        self._call(self.on_problem, error)

    def skip(self, cause: str, line: int) -> None:
        """Report a damaged record."""
        self.position += 1
        self.report(self.error(cause, line))

    def warn(self, cause: str, line: int | None = None) -> None:
        """Report a record that was repaired or is suspect."""
        self.pass_warning(self.error(cause, line))

    def pass_warning(self, error: InputError) -> None:
        """Report a warning that already names its file and place."""
        if self.on_warning is None:
            logger.warning("%s", error)
        else:
            self._call(self.on_warning, error)

    def delete(self, pmid: str) -> None:
        """Pass on a PMID that the file withdraws."""
        self.deletions += 1
        if self.on_delete is not None:
            self._call(self.on_delete, pmid)

    def _call(self, callback: Callable[[Any], None], argument: object) -> None:
        try:
            callback(argument)
        except InputError as raised:
            self.raised = raised
            raise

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
