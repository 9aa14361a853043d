"""
Make a record's findings fit to show.

They need not be a model's. People correct them, a corpus has its own `phrases`, and a user's
JSONL may use the same keys for other ends.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pico_allen.formats.labelled import Record, as_text


def is_span(span: Any, text: str) -> bool:
    """Whether `span` is a start and an end within `text`."""
    return (
        isinstance(span, list | tuple)
        and len(span) == 2
        and isinstance(span[0], int)
        and isinstance(span[1], int)
        and 0 <= span[0] <= span[1] <= len(text)
    )


def are_phrases(phrases: Any, text: str) -> bool:
    """Whether `phrases` is a list whose items each have a label and a span of `text`."""
    return isinstance(phrases, list | tuple) and all(
        isinstance(phrase, Mapping)
        and isinstance(phrase.get("label"), str)
        and is_span((phrase.get("start"), phrase.get("end")), text)
        for phrase in phrases
    )


def labels_in(value: Any) -> list[Any]:
    """A sentence's labels, whether it has none, one or a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def is_label(value: Any) -> bool:
    """Whether `value` is null, a text or a list of texts."""
    return all(isinstance(name, str) for name in labels_in(value))


def showable(record: Record) -> Record:
    """
    The record with every finding in the form that a model gives.

    A phrase takes its text from its span, and is certain if it has no probability. A list of
    labels counts as its first. A value of another form stays, as the user's field "input KEY".
    """
    shown = dict(record)
    sentences = record.get("sentences")
    count = len(sentences) if isinstance(sentences, list | tuple) else 0

    def keep(key: str, is_sound: bool) -> bool:
        if key in shown and not is_sound:
            shown[f"input {key}"] = shown.pop(key)
        return key in shown

    def has_each(key: str, check: Callable[[Any], bool]) -> bool:
        rows = record.get(key)
        is_list = isinstance(rows, list | tuple) and len(rows) == count
        return keep(key, is_list and all(row is None or check(row) for row in record[key]))

    for key, text_key in (("phrases", "abstract"), ("title_phrases", "title")):
        text = as_text(record.get(text_key))
        if keep(key, are_phrases(record.get(key), text)):
            shown[key] = [_completed(phrase, text) for phrase in record[key]]
    for prefix in ("", "pico_"):
        has_each(f"{prefix}probabilities", _is_distribution)
        if has_each(key := f"{prefix}labels", is_label):
            shown[key] = [next(iter(labels_in(row)), None) for row in record[key]]
    return shown


def _completed(phrase: Record, text: str) -> Record:
    probability = phrase.get("probability")
    return {
        **phrase,
        "text": text[phrase["start"] : phrase["end"]],
        "probability": probability if isinstance(probability, int | float) else 1.0,
    }


def _is_distribution(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(p, int | float) for p in value.values())
