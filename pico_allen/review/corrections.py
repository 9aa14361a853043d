"""A person's corrections to a study's labels and facts, and taking them back."""

from __future__ import annotations

from collections.abc import Sequence

from pico_allen.errors import InputError
from pico_allen.extraction import Facts
from pico_allen.record.document import Document
from pico_allen.record.facts import Fact

Value = Fact | str | int | float


def correct_labels(
    document: Document, slot: str, labels: Sequence[str | None] | None, copies: Sequence[Document]
) -> None:
    """Put in a person's sentence labels, or with `None`, the model's from one of `copies`."""
    if labels is not None:
        document.correct_labels(slot, labels)
    else:
        alike = (
            copy.annotations.get(slot)
            for copy in copies[::-1]
            if copy.sentences == document.sentences
        )
        made = next((each for each in alike if each and each.origin != "user"), None)
        if made is None:
            raise InputError(f"the review has no model's {slot!r} for this record to go back to")
        document.set_annotation(slot, made)
    Facts().annotate([document])


def correct_fact(
    document: Document,
    kind: str,
    values: Sequence[Value] | Value | None,
    copies: Sequence[Document],
) -> None:
    """Put in a person's facts of one kind, or with `None`, those of the export and the models."""
    if not (isinstance(kind, str) and kind.strip()):
        raise InputError('name the kind of fact, such as "design" or "sample_size"')
    listed = [values] if isinstance(values, Value) else values
    facts = [] if listed is None else [_as_fact(kind, value) for value in listed or [""]]
    columns = {kind, Fact(kind, "").column, *(fact.column for fact in facts)}
    if listed is None:
        exported = (
            [f for f in copy.facts or () if f.origin == "export" and f.column in columns]
            for copy in copies[::-1]
        )
        facts = next(filter(None, exported), [])
    document.forget_made_facts()
    document.facts = [*(f for f in document.facts or () if f.column not in columns), *facts]
    Facts().annotate([document])


def _as_fact(kind: str, value: Value) -> Fact:
    if isinstance(value, Fact):
        return value._replace(origin="user")
    if not isinstance(value, str | int | float):
        raise InputError("a fact's value must be a text or a number")
    return Fact(kind, value, "user")
