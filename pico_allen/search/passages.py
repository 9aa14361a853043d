"""Finds the stretches of a labelled record that each field covers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pico_allen.errors import InputError
from pico_allen.formats.findings import are_phrases, is_label, is_span, labels_in
from pico_allen.search.fields import (
    LAST_YEAR,
    PICO_FIELDS,
    ROLE_FIELDS,
    TITLE,
    UNLABELLED,
    field_of,
)

Record = Mapping[str, Any]


class Layer(NamedTuple):
    """
    A field, and whether it is an overlay. The title and the sentences under their own labels
    cover a record's text once; PICO sentences and phrases lie over that text a second time.
    """

    field: str
    overlay: bool


class Passage(NamedTuple):
    """A stretch of one sentence, or of the title (`sentence` is `None`). No phrase spans two."""

    layer: Layer
    text: str
    start: int
    sentence: int | None


def passages_of(record: Record) -> Iterator[Passage]:
    """The passages of a record that has passed `check_labelled`."""
    title, abstract = record.get("title") or "", record["abstract"]
    yield Passage(Layer(TITLE, False), title, 0, None)
    for layer, start, end in _phrases(record, "title_phrases"):
        yield Passage(layer, title[start:end], start, None)
    phrases = _phrases(record, "phrases")
    blanks = [None] * len(record["offsets"])
    columns = [record.get(key) or blanks for key in ("headings", "labels", "pico_labels")]
    rows = zip(record["offsets"], *columns, strict=True)
    for sentence, ((start, end), heading, label, pico_label) in enumerate(rows):
        start += _heading_length(abstract[start:end], heading)
        layers = [Layer(field_of(name), False) for name in labels_in(label)]
        layers = layers or [Layer(UNLABELLED, False)]
        layers += [
            Layer(PICO_FIELDS[name], True) for name in labels_in(pico_label) if name in PICO_FIELDS
        ]
        for layer in layers:
            yield Passage(layer, abstract[start:end], start, sentence)
        for layer, first, last in phrases:
            if first < end and last > start and layer not in layers:
                first = max(first, start)
                yield Passage(layer, abstract[first : min(last, end)], first, sentence)


def possible_layers(record: Record) -> set[Layer]:
    """The layers that the record's models can give, whether or not this record has them."""
    layers = {Layer(field_of(name), False) for name in _label_names(record)}
    if "pico_labels" in record:
        layers.update(Layer(field, False) for field in ROLE_FIELDS)
    if "pico_labels" in record or "phrases" in record:
        layers.update(Layer(field, True) for field in PICO_FIELDS.values())
    return layers


def year_of(record: Record) -> int | None:
    """The record's year, which other tools' JSONL may give as "2020" or "2020-05-01"."""
    match = re.search(r"(?<![0-9])[0-9]{4}(?![0-9])", str(record.get("year")))
    return int(match[0]) if match and 0 < int(match[0]) <= LAST_YEAR else None


def check_labelled(record: object) -> None:
    """Raise `InputError` unless `record` has the shape of a model's output."""
    if not (
        isinstance(record, Mapping)
        and isinstance(record.get("abstract"), str)
        and isinstance(record.get("offsets"), list | tuple)
    ):
        raise InputError("is not a labelled record, with 'abstract' and 'offsets'; label it first")
    title, abstract = record.get("title") or "", record["abstract"]
    if not isinstance(title, str):
        raise InputError("'title' must be text")
    if not all(is_span(span, abstract) for span in record["offsets"]):
        raise InputError("'offsets' must be [start, end] pairs that lie within the abstract")
    sentences = [abstract[start:end] for start, end in record["offsets"]]
    if record.get("sentences", sentences) != sentences:
        raise InputError("'sentences' do not match 'abstract' and 'offsets'; label it again")
    for key in ("headings", "labels", "pico_labels"):
        values = record.get(key)
        if values is not None and not (
            isinstance(values, list | tuple)
            and len(values) == len(sentences)
            and all(map(is_label, values))
        ):
            raise InputError(f"'{key}' must have a text or null for each sentence")
    for key, text in (("phrases", abstract), ("title_phrases", title)):
        if not are_phrases(record.get(key) or [], text):
            raise InputError(f"each of '{key}' needs a label, and a start and an end in its text")
    if not isinstance(record.get("models") or {}, dict):
        raise InputError("'models' must give each model's name and checksum")


def _label_names(record: Record) -> list[str]:
    rows = record.get("probabilities")
    rows = rows if isinstance(rows, list) else []
    return [str(name) for name in next((row for row in rows if row and isinstance(row, dict)), ())]


def _phrases(record: Record, key: str) -> list[tuple[Layer, int, int]]:
    spans = []
    for phrase in record.get(key) or []:
        field = PICO_FIELDS.get(phrase["label"]) or field_of(phrase["label"])
        spans.append((Layer(field, True), phrase["start"], phrase["end"]))
    return spans


def _heading_length(sentence: str, heading: object) -> int:
    """The length of the "RESULTS:" that opens `sentence`, or 0. Headings are not searched."""
    if not isinstance(heading, str) or ":" not in sentence:
        return 0
    opening = sentence.partition(":")[0]
    return len(opening) + 1 if opening.strip().casefold() == heading.casefold() else 0
