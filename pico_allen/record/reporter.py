"""What a job tells its user: faults as they are found, progress, and the counts."""

from __future__ import annotations

import logging
from dataclasses import dataclass, fields
from functools import partial

from pico_allen.errors import InputError, OnFault


@dataclass
class Counts:
    """
    The tally of a labelling job.

    # Parameters

    read : `int`
        Sound records: those labelled, those without an abstract, and any duplicates dropped.
    labelled : `int`
        Records whose abstract was labelled.
    without_abstract : `int`
        Records kept although they have no abstract.
    duplicate : `int`
        Records that repeat an earlier one, whether kept or dropped.
    skipped : `int`
        Damaged records, which were reported and left out. They do not count as read.
    not_english : `int`
        Records flagged as not English.
    corrected : `int`
        Records in which a person's corrections were kept.
    retracted, concern, erratum : `int`
        Records that their export marks as retracted, or as having an expression of concern or
        an erratum.
    """

    read: int = 0
    labelled: int = 0
    without_abstract: int = 0
    duplicate: int = 0
    skipped: int = 0
    not_english: int = 0
    corrected: int = 0
    retracted: int = 0
    concern: int = 0
    erratum: int = 0

    @property
    def notices(self) -> dict[str, int]:
        """The counts of notices, under the words that follow them in a closing line."""
        return {
            "retracted": self.retracted,
            "with an expression of concern": self.concern,
            "with an erratum": self.erratum,
        }

    def add(self, other: Counts) -> None:
        """Add another tally to this one."""
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))

    def __str__(self) -> str:
        line = (
            f"{self.read} read, {self.labelled} labelled, "
            f"{self.without_abstract} without abstract, {self.duplicate} duplicate, "
            f"{self.skipped} skipped"
        )
        rare = {"not English": self.not_english, "with your corrections kept": self.corrected}
        rare |= self.notices
        return line + "".join(f", {count} {name}" for name, count in rare.items() if count)


class Reporter:
    """
    A job's counts and messages. This one keeps its messages, so that a worker can send them back.

    # Parameters

    strict : `bool`
        Whether a damaged record or an unreadable file stops the job.
    """

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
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
        """Note that more records are done."""

    def check_wanted(self) -> None:
        """Raise if the job is no longer wanted. Each piece of a file asks, records or none."""

    def warning(self, error: InputError) -> None:
        """Report something that was repaired or is suspect."""
        self.say(f"Warning: {error}")

    def problem(self, error: InputError) -> None:
        """Report a record, or the rest of a file, that was left out."""
        if self.strict:
            raise error from None
        self.counts.skipped += 1
        self.say(f"Skipped: {error}")

    def failure(self, error: InputError) -> None:
        """Report a file of which nothing could be read."""
        if self.strict:
            raise error from None
        self.unreadable += 1
        self.say(f"Not read: {error}")

    def add(self, other: Reporter) -> None:
        """Take over the counts and messages of one part of the job."""
        self.counts.add(other.counts)
        self.unreadable += other.unreadable
        for message in other.messages:
            self.say(message)


class CallbackReporter(Reporter):
    """
    Hands faults to a caller's functions. Without them, problems are raised and warnings logged.
    """

    def __init__(
        self, on_problem: OnFault | None = None, on_warning: OnFault | None = None
    ) -> None:
        super().__init__(strict=on_problem is None)
        self._on_problem = on_problem
        self._on_warning = on_warning or partial(logging.getLogger("pico_allen").warning, "%s")

    def warning(self, error: InputError) -> None:
        self._call(self._on_warning, error)

    def problem(self, error: InputError) -> None:
        if self.strict or self._on_problem is None:
            raise error from None
        self.counts.skipped += 1
        self._call(self._on_problem, error)

    def failure(self, error: InputError) -> None:
        self.problem(error)

    def _call(self, function: OnFault, error: InputError) -> None:
        # A function may raise to stop the job, and must not then be told of that as a fault.
        strict, self.strict = self.strict, True
        function(error)
        self.strict = strict
