"""Finds the stretches of a labelled record that each field covers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pico_allen.record.annotations import is_span
from pico_allen.record.document import Document
from pico_allen.review import search_fields as fields
from pico_allen.review.search_fields import PICO_FIELDS, ROLE_FIELDS, TITLE, UNLABELLED, field_of


class Layer(NamedTuple):
    """
    A field, and whether it is an overlay. The title and the sentences under their own labels
    cover a record's text once; PICO sentences and phrases lie over that text a second time.
    What is no part of the text, such as an author, is an overlay too.
    """

    field: str
    overlay: bool


class Passage(NamedTuple):
    """
    A stretch of one sentence, of the title (`sentence` is `None`), or of neither (`start` is
    `None` too). No phrase spans two.
    """

    layer: Layer
    text: str
    start: int | None
    sentence: int | None


def passages_of(document: Document) -> Iterator[Passage]:
    """All that is indexed of a labelled document."""
    yield from text_passages(document)
    for field, text in _details(document):
        if text:
            yield Passage(Layer(field, True), text, None, None)


def text_passages(document: Document, comparators: bool = True) -> Iterator[Passage]:
    """
    Those of the title and the abstract. Headings are left out, so that they are never hits.
    Without `comparators` the facts need not be read, which is quicker.
    """
    title, abstract = document.citation.title, document.abstract
    yield Passage(Layer(TITLE, False), title, 0, None)
    for layer, start, end in _phrases(document, "title", comparators):
        yield Passage(layer, title[start:end], start, None)
    phrases = _phrases(document, "abstract", comparators)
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
    if document.phrases:
        layers.add(Layer(fields.COMPARATOR, True))
    return layers | {Layer(field, True) for field in fields.RECORD_FIELDS}


def _details(document: Document) -> Iterator[tuple[str, str | None]]:
    citation = document.citation
    yield from ((fields.AUTHOR, author) for author in citation.authors)
    yield from ((fields.KEYWORD, keyword) for keyword in citation.keywords)
    yield from ((fields.JOURNAL, citation.journal), (fields.PMID, citation.pmid))
    yield from ((fields.DOI, citation.doi), (fields.DOI, fields.doi_word(citation.doi)))
    yield fields.DECISION, document.decision.decision if document.decision else None
    for fact in document.facts or ():
        # A model's population, intervention and outcome are among the phrases already.
        typed = fact.lasts and fact.kind in PICO_FIELDS.values()
        if typed or fact.kind in (fields.DESIGN, fields.COMPARATOR):
            yield fact.kind, fact.text


def _phrases(document: Document, field: str, comparators: bool) -> list[tuple[Layer, int, int]]:
    phrases = [
        (Layer(PICO_FIELDS.get(label) or field_of(label), True), start, end)
        for label, start, end in document.phrase_spans(field)
    ]
    if not comparators:
        return phrases
    text = document.citation.title if field == "title" else document.abstract
    return phrases + [
        (Layer(fields.COMPARATOR, True), fact.start or 0, fact.end or 0)
        for fact in document.facts or ()
        if (fact.kind, fact.field) == (fields.COMPARATOR, field)
        and is_span((fact.start, fact.end), text)
    ]
