"""A study's design, from its export's publication types, the rules and the classifier together."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from pico_allen.extraction import study_design as names
from pico_allen.extraction.design_features import FAMILIES, KINDS, OTHER, evidence_of
from pico_allen.extraction.linear import bundled, softmax
from pico_allen.extraction.prose import Cue, Prose
from pico_allen.extraction.sample_size import PEOPLE
from pico_allen.extraction.word_lists import word_set
from pico_allen.record.facts import DESIGN, Fact

# Publication types in lower case without marks, the most telling first. Each has the designs that
# say the same thing more exactly, and which the abstract may therefore give instead.
_REVIEWS = {names.META_ANALYSIS, names.SYSTEMATIC_REVIEW, names.PROTOCOL}
_TYPES: dict[str, tuple[str, set[str]]] = {
    "clinicaltrialprotocol": (names.PROTOCOL, set()),
    "metaanalysis": (names.META_ANALYSIS, {names.PROTOCOL}),
    "networkmetaanalysis": (names.META_ANALYSIS, {names.PROTOCOL}),
    "systematicreview": (names.SYSTEMATIC_REVIEW, _REVIEWS),
    "randomizedcontrolledtrialveterinary": (names.ANIMAL, set()),
    "clinicaltrialveterinary": (names.ANIMAL, set()),
    "observationalstudyveterinary": (names.ANIMAL, set()),
    "randomizedcontrolledtrial": (names.RANDOMISED_TRIAL, {*names.RANDOMISED, names.PROTOCOL}),
    "casereports": (names.CASE_REPORT, {names.CASE_SERIES}),
    "casereport": (names.CASE_REPORT, {names.CASE_SERIES}),
    "observationalstudy": (
        names.OBSERVATIONAL,
        {*KINDS, names.CASE_SERIES, names.NON_RANDOMISED, names.PROTOCOL},
    ),
    "scopingreview": (names.REVIEW, _REVIEWS),
    # Indexers also give this type to a study or a case that comes with a survey of the literature.
    "review": (names.REVIEW, _REVIEWS | names.RANDOMISED | {names.CASE_REPORT, names.CASE_SERIES}),
}
_NOT_LETTERS = re.compile("[^a-z]")

# Methods that imply a design. They count where none is stated and the classifier sees no other.
_IMPLIED = {
    names.DIAGNOSTIC: Cue(
        "specificit|diagnostic ",
        r"\bsensitivit(?:y|ies)\b[^|]{0,60}\bspecificit[^|]{0,80}\d"
        r"|^[^|]*\bdiagnostic (?:accuracy|performance|value)\b",
    ),
    names.QUALITATIVE: Cue(
        "themat|themes|grounded|phenomenolog|qualitative|ethnograph",
        r"\b(?:thematic(?:ally)? analy|analy[sz]ed thematically|grounded theory|ethnograph"
        r"|phenomenological (?:analysis|approach|study)|themes (?:emerged|were identified)"
        r"|qualitative (?:interview|content analysis|method|approach))",
    ),
    names.COHORT: Cue(
        "retrospective|longitudinal",
        r"\bretrospective(?:ly)?,? (?:\w+ )?(?:review|analy|study|evaluat)"
        r"|\blongitudinal (?:\w+ )?study",
    ),
}
# A look back through patients' records is a cohort study, even of a treatment.
_RECORDS_REVIEWED = Cue(
    "chart|record|notes|files",
    r"\breview(?:ed)?(?: \w+){0,5} (?:charts|records|notes|files)\b|\b(?:chart|record) review"
    r"|\b(?:charts|records|notes|files)\b[^|]{0,160} were (?:\w+ly )?reviewed",
)
_CHANCE = Cue("random|rct|blind", r"random|\brct\b|double blind")
# To call such a trial non-randomised might get it excluded.
_MAY_BE_RANDOMISED = Cue(
    "blind|placebo|random",
    r"\b(?:double|triple) blind|\bplacebo\b"
    r"|(?<!non )(?<!not )\brandom(?!ly (?:select|chosen|sampl)| sampl| effect|.{0,25} trials)",
)
_ANIMALS = word_set(
    "animal animals rat rats mouse mice murine rodent rodents rabbit rabbits dog dogs canine cat "
    "cats feline pig pigs piglets porcine swine sheep ovine lambs goats cows calves cattle bovine "
    "horse horses equine monkey monkeys macaque macaques marmosets baboons primate primates "
    "hamster hamsters gerbils ferrets chick chicks chickens birds fish zebrafish drosophila flies "
    "elegans worms larvae transgenic knockout vivo"
)

#: The classifier names a family at this probability, and a kind of observational study at this.
_SURE_FAMILY = 0.35
_SURE_KIND = 0.7


def plain_parts(prose: Prose) -> tuple[str, str, str]:
    """The arguments of `stated_design`."""
    parts = ([prose.title], prose.own, prose.sentences)
    title, own, whole = (" | ".join([x.lower for x in part]).replace("-", " ") for part in parts)
    return title, own, whole


class DesignJudge:
    """Judges one abstract. The classifier is run only if it is needed."""

    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        title, own, whole = plain_parts(prose)
        self._text, self._stated = f"{title} | {own}", names.stated_design(title, own, whole)

    def design(self, publication_types: Iterable[str] = ()) -> Fact | None:
        """The export outranks the rules, and they the classifier, but each may add precision."""
        types = {_NOT_LETTERS.sub("", name.lower()) for name in publication_types}
        given, finer = next((pair for name, pair in _TYPES.items() if name in types), ("", set()))
        found = Fact(DESIGN, self._stated) if self._stated else None
        # A title alone is too little to guess from.
        if not found and given in ("", names.OBSERVATIONAL) and self._prose.sentences:
            found = _inferred(self._prose, self._text, *self._chances)
        if given and not (found and found.value != given and found.value in finer):
            return Fact(DESIGN, given, "export")
        return found

    @property
    def intervenes(self) -> float:
        """The probability that the paper does more than observe."""
        return 1 - self._chances[0][OTHER]

    @cached_property
    def _chances(self) -> tuple[dict[str, float], dict[str, float]]:
        scores = evidence_of(self._prose, self._stated).scores(bundled("design"))
        families, kinds = softmax(scores[: len(FAMILIES)]), softmax(scores[len(FAMILIES) :])
        return (
            dict(zip(FAMILIES, families.tolist(), strict=True)),
            dict(zip(KINDS, kinds.tolist(), strict=True)),
        )


def _inferred(
    prose: Prose, text: str, families: dict[str, float], kinds: dict[str, float]
) -> Fact | None:
    # The classifier goes by style, so two of its answers need a word to show for them.
    if not _CHANCE.search(text):
        families = families | {names.RANDOMISED_TRIAL: 0.0}
    if all(_ANIMALS.isdisjoint(line.tokens) for line in prose.lines):
        in_the_laboratory = families[names.ANIMAL] + families[names.IN_VITRO]
        if any("cells" in line.tokens for line in prose.lines):
            families = families | {names.IN_VITRO: in_the_laboratory}
        families = families | {names.ANIMAL: 0.0}
    family = max(families, key=families.__getitem__)
    if family == OTHER and (design := implied_design(text)):
        return Fact(DESIGN, design)
    if family in (OTHER, names.NON_RANDOMISED) and _RECORDS_REVIEWED.search(text):
        return Fact(DESIGN, names.COHORT)
    if family == names.NON_RANDOMISED and text.count(" will ") > 3:
        return Fact(DESIGN, names.PROTOCOL)
    chance = families[family]
    if chance < _SURE_FAMILY:
        return None
    if family == names.NON_RANDOMISED and _MAY_BE_RANDOMISED.search(text):
        family, chance = names.CONTROLLED_TRIAL, chance + families[names.RANDOMISED_TRIAL]
    if family == OTHER:
        if all(PEOPLE.isdisjoint(line.tokens) for line in (prose.title, *prose.own)):
            return None
        kind = max(kinds, key=kinds.__getitem__)
        family = kind if kinds[kind] >= _SURE_KIND else names.OBSERVATIONAL
        chance *= kinds.get(family, 1)
    return Fact(DESIGN, family, "model", probability=round(chance, 3))


def implied_design(text: str) -> str | None:
    """The design that the methods in a `plain` text imply."""
    return next((design for design, cue in _IMPLIED.items() if cue.search(text)), None)
