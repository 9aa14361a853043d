"""
The design of a study, where its title or abstract states it.

The rules favour precision: they read only the title and what the authors say of their own work,
and give `None` where those say nothing or disagree.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from pico_allen.extraction.own_work import own_sentences, plain

RANDOMISED_TRIAL = "Randomised trial"
CLUSTER_TRIAL = "Cluster-randomised trial"
CROSSOVER_TRIAL = "Randomised crossover trial"
NON_RANDOMISED = "Non-randomised study of an intervention"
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

#: Designs whose abstracts give no count of their own human participants that we can trust.
WITHOUT_SAMPLE = frozenset({PROTOCOL, META_ANALYSIS, SYSTEMATIC_REVIEW, REVIEW, ANIMAL})

# Every pattern below reads lower-case text in which hyphens are spaces.
_PROTOCOL_TITLE = re.compile(
    r"\b(?:study|trial|review|research) protocol\b|(?:^|: )(?:a "
    r"|the )?protocol (?:for|of) (?:an?|the)\b"
    r"|\brationale,? (?:and )?(?:study )?design\b|\bdesign,? (?:and )?rationale\b"
    r"|(?:: |: a |analysis |synthesis )protocol\W*$"
)
_PROTOCOL = re.compile(
    r"\bwill (?:then )?be (?:randomi[sz]ed|randomly|recruited|enrolled|searched)\b"
    r"|\bend ?points will be\b"
    r"|\b(?:this|the present) protocol describes an? (?:\w+ )?(?:trial|study)"
    r"|\bwe will (?:recruit|enroll?|randomi[sz]e|search|conduct)\b"
)
_META_ANALYSIS = re.compile(r"\bmeta ?analy(?:sis|tic|[sz]ed)\b")
_SYSTEMATIC = re.compile(
    r"\bsystematic(?: literature)? (?:review|overview)\b|\bsystematically review"
)
_NO_META_ANALYSIS = re.compile(
    r"meta ?analysis (?:was|could) not|(?:preclud|prevent)\w+ (?:a |formal )*meta|\bno meta"
    r"|reviews? and meta ?analysis \(prisma"
)
_OWN_REVIEW = re.compile(
    r"(?:\bthis|\b(?:we|to) (?:conduct|perform|did|undert[oa]{1,2}ke?|carried out)(?:ed)? an?"
    r"|design:(?: a)?) (?:\w+ )?(?:systematic|meta ?analysis)"
    r"|(?:review|meta ?analysis) was (?:conducted|performed|undertaken|carried out)"
)
_SEARCH = re.compile(
    r"\b(?:medline|pubmed|embase|cinahl|psyc?h?info|cochrane|literature search|data sources:)"
)
_REVIEW_TITLE = re.compile(
    r"(?:^|[:.?] |  )(?:an? )?(?:(?:narrative|literature|scoping|critical|brief|comprehensive) )?"
    r"(?:review|overview)(?: of\b|\W*$)"
)
_REVIEW = re.compile(
    r"\b(?:this|the present) (?:(?:narrative|literature|scoping|brief"
    r"|short) )?(?:review|overview)\b"
    r"|\bthis (?:article|paper|chapter) (?:\w+ly |will )?reviews?\b|\bwe (?:\w+ly )?review\b"
)
_ANIMALS = re.compile(
    r"\b(?:rats|mice|rabbits|dogs|pigs|piglets|swine|sheep|monkeys|hamsters|cats|cows|calves"
    r"|horses|zebrafish|baboons|macaques|(?:rat|mouse|murine|rabbit|canine|porcine) model)\b"
)
_PEOPLE = re.compile(
    r"\b(?:patients?|participants|subjects|volunteers|humans?|m[ae]n|wom[ae]n|children|people"
    r"|owners|adults|infants|students|veterinarians)\b"
)
_NON_RANDOMISED = re.compile(
    r"\b(?:(?:non|quasi|pseudo|un) ?randomi[sz]ed|quasi ?experiment(?:al)?|interrupted time series"
    r"|(?:before (?:and )?after|pre ?(?:test )?(?:and |/ ?)?post ?(?:test)?|single arm)"
    r",?(?: (?:intervention|cohort|controlled|observational|pilot"
    r"|study))? (?:study|design|trial))\b"
)
_RANDOMISED = re.compile(
    r"\b(?<!through )(?<!\bno )randomi[sz]ed\b(?:[ ,/]+(?!(?:trials|studies|of"
    r"|from|in|by|for)\b)[\w:()]+){0,9}?"
    r"[ ,]+(?:trial|study|design|comparison|experiment|fashion|manner|investigation)\b"
    r"|\b(?:were|was|we|and|then) (?:\w+ly |then )?randomi[sz]ed\b|\b(?:an?|this) (?:\w+ )?rct\b"
    r"|\brandomi[sz]ed (?:to|into)\b|\brandomly (?:assigned|allocated|divided|received?|treated)\b"
    r"|\brandomly (?:placed|distributed) (?:in)?to\b|\bin (?:a )?randomi[sz]ed order\b"
    r"|(?:\| |: )(?:an? )?randomi[sz]ed, (?:double blind|controlled)(?![^|]*(?:trials|studies))"
    r"|\b(?:assigned|allocated|divided) (?:randomly|at random)\b|\bunderwent randomi[sz]ation\b"
)
_NOT_RANDOMISED = re.compile(r"\b(?:not|non|mendelian) randoml?[yi]")
_CLUSTER = re.compile(r"\b(?:cluster(?:ed)?,? (?:\w+,? )?randomi[sz]|randomi[sz]ed,? cluster)")
_CROSSOVER = re.compile(
    r"\bcross ?over\b(?:,? \w+){0,4}? (?:trial|study|design|fashion|comparison|manner)\b"
    r"|\b(?:way|period|blind|controlled|randomi[sz]ed),? cross ?over\b|\brandomi[sz]ed order\b"
    r"|\blatin square\b"
)
_OBSERVATIONAL = {
    COHORT: re.compile(
        r"\bcohort (?:study|design|analysis)\b|\b(?:an?|this) (?:pro"
        r"|retro)spective,? (?:\w+ )?cohort\b"
    ),
    CASE_CONTROL: re.compile(r"\bcase control(?:led)?,? (?:\w+ )?(?:study|design|analysis)\b"),
    CROSS_SECTIONAL: re.compile(
        r"\bcross sectional(?:,? \w+){0,2}? (?:study|survey|design|analysis)\b"
    ),
    QUALITATIVE: re.compile(
        r"\bqualitative,? (?:(?!and )\w+ )?(?:study|design|investigation)\b|\bdesign: qualitative\b"
    ),
    CASE_SERIES: re.compile(r"\bcase series\b"),
    CASE_REPORT: re.compile(
        r"\b(?:a|this) case report\b|(?:^|[:.] )case report\b|\breport of a case\b"
        r"|\bwe (?:report|describe|present) (?:here )?(?:on )?(?:a|an|the) (?:\w+ )?"
        r"(?:case of|\d+ (?:year|month) old)\b"
    ),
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
    title = plain(title)
    own = plain(" | ".join(text for text, _ in own_sentences(sentences, roles)))
    both = f"{title} | {own}"

    if _PROTOCOL_TITLE.search(title) or _PROTOCOL.search(own):
        return PROTOCOL
    if _META_ANALYSIS.search(title):
        return META_ANALYSIS
    if _SYSTEMATIC.search(title):
        return META_ANALYSIS if _review_kind(both) == META_ANALYSIS else SYSTEMATIC_REVIEW
    stated_in_title = _primary_designs(title)
    if not stated_in_title:
        if _REVIEW_TITLE.search(title):
            return _review_kind(own) or REVIEW
        kind = _review_kind(own)
        if kind or _SEARCH.search(own):
            return kind
    if _ANIMALS.search(both):
        if not _PEOPLE.search(plain(" | ".join([title, *sentences]))):
            return ANIMAL
        if _ANIMALS.search(title):
            return None if _PEOPLE.search(title) else ANIMAL
        if not stated_in_title:
            return None

    designs = stated_in_title or _primary_designs(own)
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
    if _NON_RANDOMISED.search(text):
        designs.add(NON_RANDOMISED)
        text = _NON_RANDOMISED.sub("", text)
    # The pattern is slow, and few sentences could match it.
    text = " | ".join(
        ["", *(part for part in text.split(" | ") if "random" in part or "rct" in part)]
    )
    if _RANDOMISED.search(text) and not _NOT_RANDOMISED.search(text):
        designs.add(RANDOMISED_TRIAL)
    return designs
