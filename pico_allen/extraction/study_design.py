"""
The design of a study, where its title or abstract states it.

The rules favour precision: they read only the title and what the authors say of their own work,
and give `None` where those say nothing or disagree.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from pico_allen.extraction.own_work import own_sentences, plain
from pico_allen.extraction.prose import Cue

RANDOMISED_TRIAL = "Randomised trial"
CLUSTER_TRIAL = "Cluster-randomised trial"
CROSSOVER_TRIAL = "Randomised crossover trial"
NON_RANDOMISED = "Non-randomised study of an intervention"
#: A trial that may well be randomised, though its abstract does not say so.
CONTROLLED_TRIAL = "Controlled trial"
PROTOCOL = "Protocol"
META_ANALYSIS = "Meta-analysis"
SYSTEMATIC_REVIEW = "Systematic review"
REVIEW = "Review"
COHORT = "Cohort study"
CASE_CONTROL = "Case-control study"
CROSS_SECTIONAL = "Cross-sectional study"
QUALITATIVE = "Qualitative study"
CASE_SERIES = "Case series"
CASE_REPORT = "Case report"
ANIMAL = "Animal study"
IN_VITRO = "In vitro study"
DIAGNOSTIC = "Diagnostic accuracy study"
#: A study of people with no intervention, of a kind that its abstract does not show.
OBSERVATIONAL = "Observational study"

RANDOMISED = frozenset({RANDOMISED_TRIAL, CLUSTER_TRIAL, CROSSOVER_TRIAL})

#: Designs whose abstracts give no count of their own human participants that we can trust.
WITHOUT_SAMPLE = frozenset({META_ANALYSIS, SYSTEMATIC_REVIEW, REVIEW, ANIMAL, IN_VITRO})

# Every pattern below reads lower-case text in which hyphens are spaces.
_PROTOCOL_TITLE = Cue(
    "protocol|rationale",
    r"\b(?:study|trial|review|research) protocol\b|(?:^|: )(?:a "
    r"|the )?protocol (?:for|of) (?:an?|the|systematic)\b"
    r"|\brationale,? (?:and )?(?:study )?design\b|\bdesign,? (?:and )?rationale\b"
    r"|(?:: |: a |analysis |synthesis )protocol\W*$",
)
_PROTOCOL = Cue(
    "will |protocol d",
    r"\bwill (?:then )?be (?:randomi[sz]ed|randomly|recruited|enrolled|searched)\b"
    r"|\bend ?points will be\b"
    r"|\b(?:this|the present) protocol describes an? (?:\w+ )?(?:trial|study)"
    r"|\bwe will (?:recruit|enroll?|randomi[sz]e|search|conduct)\b",
)
# The labels under which CENTRAL gives a trial registry's entry.
_REGISTRY_LABELS = ("intervention:", "condition:", "primary outcome:", "inclusion criteria:")
_META_ANALYSIS = Cue("meta", r"\bmeta ?analy(?:sis|tic|[sz]ed)\b")
_SYSTEMATIC = Cue(
    "systematic", r"\bsystematic(?: literature)? (?:review|overview)\b|\bsystematically review"
)
_NO_META_ANALYSIS = Cue(
    "meta",
    r"meta ?analysis (?:was|could) not|(?:preclud|prevent)\w+ (?:a |formal )*meta|\bno meta"
    r"|reviews? and meta ?analysis \(prisma",
)
_OWN_REVIEW = Cue(
    "systematic|meta|review was",
    r"(?:\bthis|\b(?:we|to) (?:conduct|perform|did|undert[oa]{1,2}ke?|carried out)(?:ed)? an?"
    r"|design:(?: a)?) (?:\w+ )?(?:systematic|meta ?analysis)"
    r"|(?:review|meta ?analysis) was (?:conducted|performed|undertaken|carried out)",
)
_SEARCH = Cue(
    "medline|pubmed|embase|cinahl|info|cochrane|literature search|data sources",
    r"\b(?:medline|pubmed|embase|cinahl|psyc?h?info|cochrane|literature search|data sources:)",
)
_REVIEW_TITLE = Cue(
    "view",
    r"(?:^|[:.?] |  )(?:an? )?(?:(?:narrative|literature|scoping|critical|brief|comprehensive) )?"
    r"(?:review|overview)(?: of\b|\W*$)",
)
_REVIEW = Cue(
    "review|overview",
    r"\b(?:this|the present) (?:(?:narrative|literature|scoping|brief"
    r"|short) )?(?:review|overview)\b"
    r"|\bthis (?:article|paper|chapter) (?:\w+ly |will )?reviews?\b|\bwe (?:\w+ly )?review\b",
)
_ANIMAL_NAMES = (
    "rats|mice|rabbits|dogs|pigs|piglets|swine|sheep|monkeys|hamsters|cats|cows|calves|horses"
    "|zebrafish|baboons|macaques|gerbils"
)
_ANIMALS = Cue(
    f"{_ANIMAL_NAMES}|t model|e model",
    rf"\b(?:{_ANIMAL_NAMES}|(?:rat|mouse|murine|rabbit|canine|porcine|primate) model)\b",
)
# A cohort analysed as if it were a trial, or a study that only borrows a trial's words.
_EMULATION = Cue(
    "emulat|target trial|mimic",
    r"\b(?:emulat|mimick?)\w* (?:\w+,? ){0,6}?(?:trials?|rcts?)\b|\btarget trials?\b"
    r"|\b(?:trial|rct) (?:emulation|was emulated)",
)
_PEOPLE = re.compile(
    r"\b(?:patients?|participants|subjects|volunteers|humans?|m[ae]n|wom[ae]n|children|people"
    r"|owners|adults|infants|students|veterinarians)\b"
)
_NON_RANDOMISED = Cue(
    "random|quasi|time series|before a|post|single arm",
    r"\b(?:(?:non|quasi|pseudo|un) ?randomi[sz]ed|quasi ?experiment(?:al)?|interrupted time series"
    r"|(?:before (?:and )?after|pre ?(?:test )?(?:and |/ ?)?post ?(?:test)?|single arm)"
    r",?(?: (?:intervention|cohort|controlled|observational|pilot"
    r"|study))? (?:study|design|trial))\b",
)
_RANDOMISED = Cue(
    "random|rct",
    r"\b(?<!through )(?<!\bno )randomi[sz]ed\b(?:[ ,/]+(?!(?:trials|studies|of"
    r"|from|in|by|for)\b)[\w:()]+){0,9}?"
    r"[ ,]+(?:trial|study|design|comparison|experiment|fashion|manner|investigation)\b"
    r"|\b(?:were|was|we|and|then) (?:\w+ly |then )?randomi[sz]ed\b|\b(?:an?|this) (?:\w+ )?rct\b"
    r"|\brandomi[sz]ed (?:to|into)\b|\brandomly (?:assigned|allocated|divided|received?|treated)\b"
    r"|\brandomly (?:placed|distributed) (?:in)?to\b|\bin (?:a )?randomi[sz]ed order\b"
    r"|(?:\| |: )(?:an? )?randomi[sz]ed, (?:double blind|controlled)(?![^|]*(?:trials|studies))"
    r"|\b(?:assigned|allocated|divided) (?:randomly|at random)\b|\bunderwent randomi[sz]ation\b",
)
_NOT_RANDOMISED = Cue("random", r"\b(?:not|non|mendelian) randoml?[yi]")
_CLUSTER = Cue("cluster", r"\b(?:cluster(?:ed)?,? (?:\w+,? )?randomi[sz]|randomi[sz]ed,? cluster)")
_CROSSOVER = Cue(
    "cross|ed order|latin",
    r"\bcross ?over\b(?:,? \w+){0,4}? (?:trial|study|design|fashion|comparison|manner)\b"
    r"|\b(?:way|period|blind|controlled|randomi[sz]ed),? cross ?over\b|\brandomi[sz]ed order\b"
    r"|\blatin square\b",
)
_OBSERVATIONAL = {
    COHORT: Cue(
        "cohort",
        r"\bcohort (?:study|design|analysis)\b|\b(?:an?|this) (?:pro"
        r"|retro)spective,? (?:\w+ )?cohort\b",
    ),
    CASE_CONTROL: Cue(
        "case control", r"\bcase control(?:led)?,? (?:\w+ )?(?:study|design|analysis)\b"
    ),
    CROSS_SECTIONAL: Cue(
        "cross sectional", r"\bcross sectional(?:,? \w+){0,2}? (?:study|survey|design|analysis)\b"
    ),
    QUALITATIVE: Cue(
        "qualitative",
        r"\bqualitative,? (?:(?!and )\w+ )?(?:study|design|investigation)\b"
        r"|\bdesign: qualitative\b",
    ),
    CASE_SERIES: Cue(
        "series| cases",
        r"\bcase series\b|: a series of \w+ (?:patients|cases)\b"
        r"|\b(?:report of|we report) (?:two|three|four|five|six|seven|eight|nine|[2-9]) cases\b",
    ),
    CASE_REPORT: Cue(
        "case|year old|month old",
        r"\b(?:a|this) case report\b|(?:^|[:.] )case report\b|\breport of a case\b"
        r"|\bwe (?:report|describe|present) (?:here )?(?:on )?(?:a|an|the) (?:\w+ )?"
        r"(?:case of|\d+ (?:year|month) old)\b",
    ),
    DIAGNOSTIC: Cue("accuracy study", r"\b(?:diagnostic|test) accuracy study\b"),
}


def study_design(
    title: str, sentences: Sequence[str], roles: Sequence[str | None] = ()
) -> str | None:
    """
    The design that a study states, as one of this module's names, or `None` when unsure.

    # Parameters

    title : `str`
        The title, which outranks the abstract.
    sentences : `Sequence[str]`
        The abstract's sentences.
    roles : `Sequence[Optional[str]]`, optional
        Each sentence's role, spelled out. Background and conclusions tell of other studies, so
        they count only where they say "we" or "this".
    """
    own = " | ".join(text for text, _ in own_sentences(sentences, roles))
    return stated_design(plain(title), plain(own), plain(" | ".join(sentences)))


def stated_design(title: str, own: str, abstract: str) -> str | None:
    """`study_design` of a `plain` title, own sentences and abstract, with " | " between them."""
    both = f"{title} | {own}"

    is_entry = all(label in abstract for label in _REGISTRY_LABELS) and "results:" not in abstract
    if is_entry or _PROTOCOL_TITLE.search(title) or _PROTOCOL.search(own):
        return PROTOCOL
    if _META_ANALYSIS.search(title):
        return META_ANALYSIS
    if _SYSTEMATIC.search(title):
        return META_ANALYSIS if _review_kind(both) == META_ANALYSIS else SYSTEMATIC_REVIEW
    if _EMULATION.search(both) and "simulat" not in both:
        return COHORT
    stated_in_title = _primary_designs(title)
    if not stated_in_title:
        if _REVIEW_TITLE.search(title):
            return _review_kind(own) or REVIEW
        kind = _review_kind(own)
        if kind or _SEARCH.search(own):
            return kind
    if _ANIMALS.search(both):
        if not _PEOPLE.search(f"{title} | {abstract}"):
            return ANIMAL
        if _ANIMALS.search(title):
            return None if _PEOPLE.search(title) else ANIMAL
        if not stated_in_title:
            return None

    designs = stated_in_title or _primary_designs(own)
    if DIAGNOSTIC in designs:
        designs -= {COHORT, CROSS_SECTIONAL, CASE_CONTROL}
    if designs and "qualitative" in title:
        designs.add(QUALITATIVE)
    if len(designs) != 1:
        return None
    if designs == {RANDOMISED_TRIAL}:
        if _CLUSTER.search(both):
            return CLUSTER_TRIAL
        if _CROSSOVER.search(both):
            return CROSSOVER_TRIAL
    return designs.pop()


def _review_kind(text: str) -> str | None:
    is_systematic = _SYSTEMATIC.search(text) and (_SEARCH.search(text) or _OWN_REVIEW.search(text))
    pools = _META_ANALYSIS.search(text) and not _NO_META_ANALYSIS.search(text)
    if pools and (_SYSTEMATIC.search(text) or _SEARCH.search(text) or _OWN_REVIEW.search(text)):
        return META_ANALYSIS
    if is_systematic or (_SEARCH.search(text) and "selection criteria" in text):
        return SYSTEMATIC_REVIEW
    return REVIEW if _REVIEW.search(text) else None


def _primary_designs(text: str) -> set[str]:
    designs = {name for name, pattern in _OBSERVATIONAL.items() if pattern.search(text)}
    for match in _NON_RANDOMISED.finditer(text):
        designs.add(NON_RANDOMISED)
        text = text.replace(match[0], "")
    # The pattern is slow, and few sentences could match it.
    text = " | ".join(
        ["", *(part for part in text.split(" | ") if "random" in part or "rct" in part)]
    )
    if _RANDOMISED.search(text) and not _NOT_RANDOMISED.search(text):
        designs.add(RANDOMISED_TRIAL)
    return designs
