"""The annotator of `label`, `index` and `serve`: the models, and then the rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol

from pico_allen.extraction import Facts, with_facts
from pico_allen.pipeline.table_corrections import TableCorrections
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.text.abstract import Abstract
from pico_allen.text.language import looks_english


class Labels(Protocol):
    """Anything that labels abstracts as a `pico_allen.predictors.labeller.Labeller` does."""

    def label(self, abstracts: Sequence[Abstract]) -> list[dict[str, Any]]: ...


class JsonLabeller(Annotator):
    """Makes an annotator of something that gives records in the JSON contract."""

    def __init__(self, labeller: Labels) -> None:
        self._labeller = labeller

    def annotate(self, documents: Sequence[Document]) -> None:
        outputs = self._labeller.label([document.text for document in documents])
        for document, output in zip(documents, outputs, strict=True):
            document.take_json(output)


class Labelling(Annotator):
    """
    Runs the models, flags text that is not English, and works out the facts.

    # Parameters

    load : `Callable[[], Annotator | Labels]`
        Gives the models. It is called once, and only if some document needs them.
    keep_labelled : `bool`
        Whether the output of an earlier labelling keeps its labels.
    """

    def __init__(self, load: Callable[[], Annotator | Labels], keep_labelled: bool = False) -> None:
        self._load = cache(load)
        self._keep_labelled = keep_labelled

    def keeps(self, document: Document) -> bool:
        """Whether the models leave `document` alone."""
        return self._keep_labelled and document.came_labelled and bool(document.models)

    def check(self, document: Document) -> None:
        if self.keeps(document):
            document.check_labelled()
        else:
            document.check_text()

    def annotate(self, documents: Sequence[Document]) -> None:
        fresh = [document for document in documents if not self.keeps(document)]
        for document in filter(self.keeps, documents):
            with_facts(document)
        if not fresh:
            return
        models = self._load()
        (models if isinstance(models, Annotator) else JsonLabeller(models)).annotate(fresh)
        for document in fresh:
            document.not_english = not looks_english(document.abstract or document.text.title)
        Facts().annotate(fresh)
        TableCorrections().annotate(fresh)
