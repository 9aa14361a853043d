"""What a job tells its user: faults as they are found, progress, and the tally."""

from __future__ import annotations

import sys

from overrides import overrides
from tqdm import tqdm

from pico_allen.errors import InputError
from pico_allen.labelling.counts import Counts


class Report:
    """A job's tally and messages. This one keeps its messages, so a worker can send them back."""

    def __init__(self) -> None:
        self.counts = Counts()
        self.messages: list[str] = []
        #: Files of which nothing could be read.
        self.unreadable = 0
        #: Outputs that an earlier run finished, and this run left alone.
        self.already_finished = 0

    def say(self, message: str) -> None:
        """Tell the user one line."""
        self.messages.append(message)

    def advance(self, records: int) -> None:
        """Note that more records have been written."""

    def problem(self, error: InputError) -> None:
        """Report a record that was left out."""
        self.say(f"Skipped: {error}")

    def warning(self, error: InputError) -> None:
        """Report a record that was repaired or is suspect."""
        self.say(f"Warning: {error}")

    def failure(self, error: InputError) -> None:
        """Report a file of which nothing could be read."""
        self.unreadable += 1
        self.say(f"Not read: {error}")

    def add(self, other: Report) -> None:
        """Take over the tally and messages of one part of the job."""
        self.counts.add(other.counts)
        self.unreadable += other.unreadable
        for message in other.messages:
            self.say(message)


class ConsoleReport(Report):
    """Shows messages and progress on standard error. Progress is sparse if that is a log."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: tqdm | None = None

    @overrides
    def say(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)

    @overrides
    def advance(self, records: int) -> None:
        if self._bar is None:
            interval = 0.2 if sys.stderr.isatty() else 30
            self._bar = tqdm(
                desc="Labelling", unit=" records", mininterval=interval, maxinterval=60, miniters=1
            )
        self._bar.update(records)

    def close(self) -> None:
        """End the progress line."""
        if self._bar is not None:
            self._bar.close()
