"""What a reviewer decided about a study, and the other copies of it that were found."""

from __future__ import annotations

from typing import NamedTuple

#: From the most inclusive to the least.
CHOICES = ("include", "maybe", "exclude")
#: The headings under which tables and RIS notes carry a `Decision`.
DECISION_COLUMNS = ("Decision", "Decision reason", "Decision note")


class Decision(NamedTuple):
    """One of `CHOICES`, or `None` for a study in a review that is still to be screened."""

    decision: str | None = None
    reason: str = ""
    note: str = ""

    @property
    def exclusiveness(self) -> int:
        """Sorts "include" first, and no decision last."""
        return (*CHOICES, None).index(self.decision)


class OtherCopy(NamedTuple):
    """A record that was merged into a study or, if not `merged`, may repeat it and was kept."""

    merged: bool
    reason: str
    file: str | None
    position: int | None
    id: str | int | None
    title: str
