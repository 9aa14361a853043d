"""The reporter that writes to standard error. Standard output is kept for results."""

from __future__ import annotations

import sys
import time
from typing import Any, Self

from pico_allen.record.reporter import Reporter

_SECONDS_BETWEEN_LINES = 30


def say(message: str) -> None:
    """Tell the person waiting one line."""
    print(message, file=sys.stderr, flush=True)


def warn(message: object) -> None:
    """Tell them of something suspect."""
    say(f"warning: {message}")


class TerminalReporter(Reporter):
    """
    Shows messages and progress while it is open.

    # Parameters

    strict : `bool`
    progress : `bool`
        Whether to show progress.
    live : `bool`
        Whether progress may be a line that a terminal redraws. A log gets a line now and then.
    """

    def __init__(self, strict: bool = False, *, progress: bool = True, live: bool = True) -> None:
        super().__init__(strict)
        self._done = 0
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        self._shows_progress = progress
        self._live = progress and live and sys.stderr.isatty()
        self._display: Any = None

    def __enter__(self) -> Self:
        if self._live:
            from rich.console import Console
            from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

            columns = (
                SpinnerColumn(),
                "Labelling: {task.completed:,} records",
                TimeElapsedColumn(),
            )
            self._display = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._display.add_task("", total=None)
            self._display.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._display is not None:
            self._display.stop()

    def say(self, message: str) -> None:
        if self._display is None:
            say(message)
        else:
            self._display.console.out(message, highlight=False)

    def advance(self, records: int) -> None:
        self._done += records
        if self._display is not None:
            self._display.update(self._display.task_ids[0], completed=self._done)
        elif self._shows_progress and time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            say(f"Labelling: {self._done:,} records")
