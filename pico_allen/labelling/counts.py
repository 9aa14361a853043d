"""What became of a job's records."""

from __future__ import annotations

from dataclasses import dataclass, fields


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
    """

    read: int = 0
    labelled: int = 0
    without_abstract: int = 0
    duplicate: int = 0
    skipped: int = 0
    not_english: int = 0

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
        return f"{line}, {self.not_english} not English" if self.not_english else line
