"""What every reader is given: the open file, the user's options, and where to report faults."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pico_allen.errors import InputError
from pico_allen.formats.streams import LineTooLong, TextStream

Record = dict[str, Any]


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
    #: What a callback raised to stop the reading, which must not be reported a second time.
    raised: InputError | None = None

    def error(self, cause: str, line: int | None = None) -> InputError:
        """A fault in this file."""
        return InputError(cause, self.name, None if line is None else f"line {line}")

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
        if self.on_warning is not None:
            self._call(self.on_warning, error)

    def _call(self, callback: Callable[[InputError], None], error: InputError) -> None:
        try:
            callback(error)
        except InputError as raised:
            self.raised = raised
            raise

    def lines(self, stream: TextStream) -> Iterator[tuple[int, str]]:
        """Numbered lines, with their line ends. Those over the limit are reported and left out."""
        while True:
            try:
                line = stream.readline()
            except LineTooLong as error:
                self.skip(error.cause, stream.line_number)
                continue
            if not line:
                return
            yield stream.line_number, line
