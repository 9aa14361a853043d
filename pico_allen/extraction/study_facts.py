"""A study's design and sample size, by rules."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.extraction.own_work import own_sentences
from pico_allen.extraction.sample_size import find_number, sample_size
from pico_allen.extraction.study_design import WITHOUT_SAMPLE, study_design
from pico_allen.record.annotator import FactAnnotator
from pico_allen.record.document import Document
from pico_allen.record.facts import DESIGN, SAMPLE_SIZE, Fact
from pico_allen.record.schemes import spell_out


class Design(FactAnnotator):
    """The design that the study states."""

    def find(self, document: Document) -> Iterator[Fact]:
        if design := study_design(document.citation.title, document.sentences, _roles(document)):
            yield Fact(DESIGN, design)


class SampleSize(FactAnnotator):
    """The number of people studied, for a design that has one."""

    def find(self, document: Document) -> Iterator[Fact]:
        if str(document.value_of(DESIGN)) in WITHOUT_SAMPLE:
            return
        sentences, roles = document.sentences, _roles(document)
        if not (size := sample_size(sentences, roles)):
            return
        for sentence, role, (start, _) in zip(sentences, roles, document.offsets, strict=False):
            if (span := find_number(size, sentence)) and own_sentences([sentence], [role]):
                yield Fact(SAMPLE_SIZE, size, "rule", "abstract", start + span[0], start + span[1])
                return
        yield Fact(SAMPLE_SIZE, size)


def _roles(document: Document) -> list[str | None]:
    labels = document.labels.best if document.labels else [None] * len(document.sentences)
    return [label and spell_out(label) for label in labels]
