"""The built-in facts, found in one pass because each informs the next."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.extraction import study_design as names
from pico_allen.extraction.arms import Arm
from pico_allen.extraction.design_facts import DesignJudge
from pico_allen.extraction.effect import effect
from pico_allen.extraction.follow_up import follow_up
from pico_allen.extraction.phrase_facts import PhraseCells
from pico_allen.extraction.primary_outcome import primary_outcome
from pico_allen.extraction.prose import TOKEN, Prose
from pico_allen.extraction.registration import registrations
from pico_allen.extraction.size_facts import sizes
from pico_allen.extraction.tidying import JOINING
from pico_allen.record.annotator import FactAnnotator
from pico_allen.record.document import Document
from pico_allen.record.facts import COMPARATOR, DESIGN, Fact

_TRIALS = names.RANDOMISED | {names.CONTROLLED_TRIAL, names.PROTOCOL}
_NOTHING_GIVEN = {names.CASE_CONTROL, names.CROSS_SECTIONAL, names.DIAGNOSTIC, names.QUALITATIVE}
_MAY_OBSERVE = {names.COHORT, names.OBSERVATIONAL, None}
# These compare nothing, and set out to measure nothing.
_NO_STUDY = {names.CASE_REPORT, names.REVIEW}
_NO_SAMPLE = names.WITHOUT_SAMPLE | {names.CASE_REPORT}


class StudyFacts(FactAnnotator):
    """Every built-in kind of fact except notices, which come with the export."""

    def find(self, document: Document) -> Iterator[Fact]:
        prose = Prose.of(document)
        judge, design = DesignJudge(prose), None
        if any(fact.kind == DESIGN for fact in document.facts or ()):
            design = str(document.value_of(DESIGN))
        elif found := judge.design(document.citation.publication_types):
            design = found.value
            yield found

        size, arms = (None, []) if design in _NO_SAMPLE else sizes(prose, design in _TRIALS)
        yield from filter(None, [size])
        primary = next(primary_outcome(prose), None)
        outcome = primary.value if primary else ""
        if (phrases := document.phrases) is not None:
            cells = PhraseCells(prose, phrases)
            yield from cells.population(size)
            yield from _treatments(cells, arms, design, judge)
            if design not in _NO_STUDY or phrases.origin == "user":
                yield from cells.outcomes(outcome)
            yield from cells.others()
        if design != names.CASE_SERIES:
            yield from (arm.fact() for arm in arms)
        yield from filter(None, [primary])
        yield from effect(prose, set(TOKEN.findall(outcome.lower())) - JOINING)
        yield from follow_up(prose)
        yield from registrations(prose)


def _treatments(
    cells: PhraseCells, arms: list[Arm], design: str | None, judge: DesignJudge
) -> Iterator[Fact]:
    """A design that only observes has an intervention only if the classifier sees one too."""
    least = 0.9 if design in _NOTHING_GIVEN else 0.3 if design in _MAY_OBSERVE else 0.0
    is_given = not least or judge.intervenes >= least
    for fact in cells.treatments(arms, design in _TRIALS, is_given, design == names.NON_RANDOMISED):
        if fact.kind != COMPARATOR or design not in _NO_STUDY or fact.origin == "user":
            yield fact
