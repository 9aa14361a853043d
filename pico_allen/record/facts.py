"""One finding about a study, and who outranks whom."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pico_allen.record.source import as_text

Origin = Literal["model", "rule", "export", "user"]

DESIGN = "design"
SAMPLE_SIZE = "sample_size"
POPULATION = "population"
INTERVENTION = "intervention"
COMPARATOR = "comparator"
OUTCOME = "outcome"
#: The number of people in one arm. `details` has the `arm`.
ARM_SIZE = "arm_size"
PRIMARY_OUTCOME = "primary_outcome"
#: `details` has the `measure`, `estimate`, `low`, `high` and `p`, where they are given.
EFFECT = "effect"
FOLLOW_UP = "follow_up"
REGISTRATION = "registration"
#: A retraction, an expression of concern or an erratum.
NOTICE = "notice"
#: A phrase with a label other than P, I or O. `details` has its `column`.
PHRASE = "phrase"
#: What a person wrote in a cell that shows no other kind of fact. `details` has its `column`.
CELL = "cell"

RETRACTED, CONCERN, ERRATUM = "Retracted", "Expression of concern", "Erratum published"
#: What a notice says: first of a paper, and then of a record that is itself such a statement.
NOTICES = (RETRACTED, CONCERN, ERRATUM, "Retraction notice", "Notice of concern", "Erratum notice")

#: The heading of each built-in kind's column, in the table's order.
COLUMNS = {
    DESIGN: "Study design",
    SAMPLE_SIZE: "Sample size",
    POPULATION: "Population",
    INTERVENTION: "Intervention",
    COMPARATOR: "Comparator",
    ARM_SIZE: "Arms",
    PRIMARY_OUTCOME: "Primary outcome",
    OUTCOME: "Outcome",
    EFFECT: "Effect",
    FOLLOW_UP: "Follow-up",
    REGISTRATION: "Registration",
    NOTICE: "Flags",
}
#: The label of the phrases from which each kind is drawn.
PHRASE_LABELS = {POPULATION: "P", INTERVENTION: "I", COMPARATOR: "I", OUTCOME: "O"}

_KINDS = {column: kind for kind, column in COLUMNS.items() if kind != NOTICE}
_TYPED_ARM = re.compile(r"(\S.*) \(([1-9][0-9]{0,14})\)")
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
    def text(self) -> str:
        """The fact as its cell shows it: an arm's size is "ginger (35)"."""
        arm = self.details.get("arm") if self.kind == ARM_SIZE else None
        return f"{as_text(arm)} ({as_text(self.value)})" if arm else as_text(self.value)

    @property
    def lasts(self) -> bool:
        """Whether labelling again keeps it, rather than working it out anew."""
        return _RANKS[self.origin] > 0 and "from" not in self.details

    def to_json(self) -> dict[str, Any]:
        """The fact as an item of a record's `facts`."""
        known = {
            key: value for key, value in zip(self._fields, self, strict=True) if value is not None
        }
        del known["details"], known["origin"]
        return {**known, **self.details, "origin": self.origin}

    @classmethod
    def from_json(cls, item: Any) -> Fact | None:
        """The fact in `item`, if it is one. One that names no origin was written by a person."""
        if not (isinstance(item, dict) and isinstance(item.get("kind"), str)):
            return None
        origin = str(item.get("origin"))
        return cls(
            item["kind"],
            "" if item.get("value") is None else item["value"],
            origin if origin in _RANKS else "user",  # type: ignore[arg-type]
            item.get("field"),
            item.get("start"),
            item.get("end"),
            item.get("probability"),
            {key: value for key, value in item.items() if key not in _KEYS},
        )


_KEYS = frozenset(Fact._fields[:-1])


def prevailing(facts: Sequence[Fact]) -> list[Fact]:
    """In each column, a person's facts outrank the export's, and those a model's or a rule's."""
    ranks = [(fact.column, (_RANKS[fact.origin], fact.lasts)) for fact in facts]
    best = dict(sorted(ranks))
    # Flags is a list, in which a person's remark must not hide a retraction.
    return [
        fact
        for fact, (column, rank) in zip(facts, ranks, strict=True)
        if rank == best[column] or fact.kind == NOTICE
    ]


def by_column(facts: Iterable[Fact]) -> dict[str, list[Fact]]:
    """The facts of each column that has any: the built-in ones in order, and then the rest."""
    columns: dict[str, list[Fact]] = {column: [] for column in COLUMNS.values()}
    for fact in facts:
        columns.setdefault(fact.column, []).append(fact)
    return {column: found for column, found in columns.items() if found}


def typed_facts(column: str, text: str) -> list[Fact]:
    """The facts that a person means by typing `text` in a cell. They give the same cell back."""
    if (kind := _KINDS.get(column)) is None:
        return [Fact(CELL, text, "user", details={"column": column})]
    if kind == SAMPLE_SIZE and text.isdecimal() and len(text) < 16:
        return [Fact(kind, int(text), "user")]
    return [
        Fact(kind, int(arm[2]), "user", details={"arm": arm[1]})
        if kind == ARM_SIZE and (arm := _TYPED_ARM.fullmatch(value))
        else Fact(kind, value, "user")
        for value in text.split("; ")
    ]
