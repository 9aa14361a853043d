"""A stage that adds to documents: a model, or a set of rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pico_allen.record.document import Document
from pico_allen.record.facts import Fact


class Annotator:
    """Adds to documents in place, a batch at a time."""

    def check(self, document: Document) -> None:
        """Raise `InputError` if `document` must be kept out of the batch."""
        document.check_text()

    def annotate(self, documents: Sequence[Document]) -> None:
        """
        Add to each of `documents`. After an `InputError` that names no file, the pipeline tries
        smaller batches until it finds the document at fault.
        """
        raise NotImplementedError


class FactAnnotator(Annotator):
    """An annotator that finds facts in one document at a time."""

    def find(self, document: Document) -> Iterable[Fact]:
        """The facts that `document` shows, given its annotations and the facts found so far."""
        raise NotImplementedError

    def annotate(self, documents: Sequence[Document]) -> None:
        for document in documents:
            if facts := list(self.find(document)):
                document.add_facts(facts)
