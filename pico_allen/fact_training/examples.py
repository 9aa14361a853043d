"""Abstracts with their corpus's answers, as the bundled models label them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pico_allen.extraction import study_design as names
from pico_allen.extraction.counts import counts_in
from pico_allen.extraction.design_features import OTHER
from pico_allen.extraction.prose import Line
from pico_allen.record.document import Document

# StudyTypeTeller's 14 types, by the start of their names.
_FAMILIES = {
    "Human-RCT": names.RANDOMISED_TRIAL,
    "Human-non-RCT": names.NON_RANDOMISED,
    "Clinical-study-protocol": names.PROTOCOL,
    "Human-systematic-review": names.SYSTEMATIC_REVIEW,
    "Non-systematic-review": names.REVIEW,
    "Human-case-report": names.CASE_REPORT,
    "Animal": names.ANIMAL,
    "In-vitro-study": names.IN_VITRO,
    "Remaining": OTHER,
}


class Example(NamedTuple):
    """A labelled document, and what its corpus says of it. Each corpus fills some fields."""

    document: Document
    family: str | None = None
    sizes: Sequence[int] = ()
    interventions: Sequence[str] = ()
    comparators: Sequence[str] = ()
    publication_types: Sequence[str] = ()

    @classmethod
    def from_json(cls, row: dict, document: Document) -> Example:
        """From a line of `study_types`, `pico_corpus`, `evidence_inference` or `bulk`."""
        label = row.get("label", "")
        totals = [
            Line.of(row["text"][phrase["start"] : phrase["end"]])
            for phrase in row.get("phrases", ())
            if phrase["label"] == "total-participants"
        ]
        return cls(
            document,
            next((family for start, family in _FAMILIES.items() if label.startswith(start)), None),
            [count.value for line in totals for count in list(counts_in(line))[:1]],
            *(row.get(key, ()) for key in cls._fields[3:]),
        )
