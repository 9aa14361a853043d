"""Finds the stretches of a labelled record that each field covers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pico_allen.record.document import Document
from pico_allen.review.search_fields import PICO_FIELDS, ROLE_FIELDS, TITLE, UNLABELLED, field_of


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


def passages_of(document: Document) -> Iterator[Passage]:
    """The passages of a labelled document. Headings are left out, so that they are never hits."""
    title, abstract = document.citation.title, document.abstract
    yield Passage(Layer(TITLE, False), title, 0, None)
    for layer, start, end in _phrases(document, "title"):
        yield Passage(layer, title[start:end], start, None)
    phrases = _phrases(document, "abstract")
    columns = map(document.label_rows, ("labels", "pico_labels"))
    rows = zip(document.offsets, document.heading_lengths(), *columns, strict=True)
    for sentence, ((start, end), heading_length, labels, pico_labels) in enumerate(rows):
        start += heading_length
        layers = [Layer(field_of(name), False) for name in labels] or [Layer(UNLABELLED, False)]
        layers += [Layer(PICO_FIELDS[name], True) for name in pico_labels if name in PICO_FIELDS]
        for layer in layers:
            yield Passage(layer, abstract[start:end], start, sentence)
        for layer, first, last in phrases:
            if first < end and last > start and layer not in layers:
                first = max(first, start)
                yield Passage(layer, abstract[first : min(last, end)], first, sentence)


def possible_layers(document: Document) -> set[Layer]:
    """The layers that the document's models can give, whether or not this one has them."""
    names = document.labels.label_names if document.labels else []
    layers = {Layer(field_of(str(name)), False) for name in names}
    if document.pico_labels:
        layers.update(Layer(field, False) for field in ROLE_FIELDS)
    if document.pico_labels or document.phrases:
        layers.update(Layer(field, True) for field in PICO_FIELDS.values())
    return layers


def _phrases(document: Document, field: str) -> list[tuple[Layer, int, int]]:
    return [
        (Layer(PICO_FIELDS.get(label) or field_of(label), True), start, end)
        for label, start, end in document.phrase_spans(field)
    ]
