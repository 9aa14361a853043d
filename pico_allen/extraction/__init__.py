"""From a document's text and annotations to its facts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pico_allen.extraction.study_facts import StudyFacts
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document

AnnotatorClass = TypeVar("AnnotatorClass", bound=type[Annotator])

_ANNOTATORS: list[Annotator] = [StudyFacts()]


def register(annotator_class: AnnotatorClass) -> AnnotatorClass:
    """A class decorator that runs an annotator after the built-in ones, wherever facts are made."""
    _ANNOTATORS.append(annotator_class())
    return annotator_class


class Facts(Annotator):
    """Works out every fact anew, except what a person or the export said."""

    def annotate(self, documents: Sequence[Document]) -> None:
        for document in documents:
            document.forget_made_facts()
        for annotator in _ANNOTATORS:
            annotator.annotate(documents)


def with_facts(document: Document) -> Document:
    """A stored document, with facts if it predates them, and new ones if it has been corrected."""
    only_read = {fact.origin for fact in document.facts or ()} == {"export"}
    if document.facts is None or only_read or document.is_corrected:
        Facts().annotate([document])
    return document
