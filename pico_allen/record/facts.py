"""One finding about a study, and who outranks whom."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pico_allen.record.schemes import PHRASES

Origin = Literal["model", "rule", "export", "user"]

DESIGN = "design"
SAMPLE_SIZE = "sample_size"
#: A phrase with a label other than P, I or O. `details` has its `column`.
PHRASE = "phrase"
#: What a person wrote in a cell that shows no other kind of fact. `details` has its `column`.
CELL = "cell"

#: The heading of each built-in kind's column.
COLUMNS = {DESIGN: "Study design", SAMPLE_SIZE: "Sample size"}
COLUMNS |= {label.field: label.title for label in PHRASES.labels}

_RANKS = {"model": 0, "rule": 0, "export": 1, "user": 2}


class Fact(NamedTuple):
    """
    One finding.

    # Parameters

    kind : `str`
        Such as `"design"` or `"population"`. Each kind has a column in the evidence table.
    value : `str | int | float`
        A person's `""` says that the cell should be blank.
    origin : `str`
        `"model"`, `"rule"`, `"export"` or `"user"`.
    field, start, end : optional
        Where the words are: `"title"` or `"abstract"`, and offsets into it in code points.
    probability : `float`, optional
    details : `Mapping[str, Any]`
        Further keys of the fact's JSON. `"from"` names the annotation that it was copied from.
    """

    kind: str
    value: Any
    origin: Origin = "rule"
    field: str | None = None
    start: int | None = None
    end: int | None = None
    probability: float | None = None
    details: Mapping[str, Any] = {}

    @property
    def column(self) -> str:
        """The heading of its column: `sample_size` is "Sample size"."""
        usual = COLUMNS.get(self.kind) or self.kind.replace("_", " ").capitalize()
        return str(self.details.get("column") or usual)

    @property
    def lasts(self) -> bool:
        """Whether labelling again keeps it, rather than working it out anew."""
        return _RANKS[self.origin] > 0 and "from" not in self.details

    def to_json(self) -> dict[str, Any]:
        """The fact as an item of a record's `facts`."""
        known = {key: value for key, value in self._asdict().items() if value is not None}
        del known["details"], known["origin"]
        return {**known, **self.details, "origin": self.origin}

    @classmethod
    def from_json(cls, item: Any) -> Fact | None:
        """The fact in `item`, if it is one. One that names no origin was written by a person."""
        if not (isinstance(item, Mapping) and isinstance(item.get("kind"), str)):
            return None
        origin = str(item.get("origin"))
        return cls(
            item["kind"],
            "" if item.get("value") is None else item["value"],
            origin if origin in _RANKS else "user",  # type: ignore[arg-type]
            details={key: value for key, value in item.items() if key not in cls._fields[:-1]},
            **{key: item.get(key) for key in ("field", "start", "end", "probability")},
        )


def prevailing(facts: Sequence[Fact]) -> list[Fact]:
    """In each column, a person's facts outrank the export's, and those a model's or a rule's."""
    ranks = [(fact.column, (_RANKS[fact.origin], fact.lasts)) for fact in facts]
    best = dict(sorted(ranks))
    return [fact for fact, (column, rank) in zip(facts, ranks, strict=True) if rank == best[column]]
