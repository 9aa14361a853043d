"""Run an annotator over a stream of documents, in batches and in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from pico_allen.errors import InputError
from pico_allen.pipeline.ingest import Item
from pico_allen.pipeline.pools import Pool
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.facts import CONCERN, ERRATUM, RETRACTED
from pico_allen.record.reporter import Counts, Reporter

BATCH_SIZE = 256


def annotate(
    items: Iterable[Item], pool: Pool, reporter: Reporter, batch_size: int | None = None
) -> Iterator[Item]:
    """
    Yield each item, annotated by the pool's annotator. A document that it refuses is reported.

    The batches are the same however many processes take them, and so are the results.
    """
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, batch_size or BATCH_SIZE)), [])
    for outcomes in pool.map(_annotate_batch, batches, ahead=2 * pool.size):
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                reporter.problem(outcome)
            else:
                yield outcome


def counted(items: Iterable[Item], reporter: Reporter) -> Iterator[Item]:
    """Pass annotated items on, adding them to the reporter's counts and progress."""
    for item in items:
        if isinstance(item, Document):
            _count(item, reporter.counts)
            reporter.advance(1)
        yield item


def _count(document: Document, counts: Counts) -> None:
    has_abstract = any(sentence.strip() for sentence in document.sentences)
    counts.read += 1
    counts.labelled += has_abstract
    counts.without_abstract += not has_abstract
    counts.duplicate += document.duplicate_of is not None
    counts.not_english += document.not_english
    counts.corrected += document.is_corrected
    notices = document.notices
    counts.retracted += RETRACTED in notices
    counts.concern += CONCERN in notices
    counts.erratum += ERRATUM in notices


def _annotate_batch(annotator: Annotator, items: list[Item]) -> list[Item | InputError]:
    """For each item, the item or what is wrong with it."""
    faults: dict[Item, InputError] = {}
    documents = [item for item in items if isinstance(item, Document)]
    for document in documents:
        try:
            annotator.check(document)
        except InputError as error:
            faults[document] = document.fault(error)
    if sound := [document for document in documents if document not in faults]:
        faults.update(_refusals(annotator, sound))
    return [faults.get(item, item) for item in items]


def _refusals(annotator: Annotator, documents: list[Document]) -> list[tuple[Item, InputError]]:
    """Annotate documents together. If one is refused, find which by halving."""
    try:
        annotator.annotate(documents)
        return []
    except InputError as error:
        if error.file is not None:  # The fault lies in a model's file, and not in a record.
            raise
        if len(documents) == 1:
            return [(documents[0], documents[0].fault(error))]
    middle = len(documents) // 2
    return _refusals(annotator, documents[:middle]) + _refusals(annotator, documents[middle:])
