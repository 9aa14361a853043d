"""What was measured."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from pico_allen.extraction.mentions import SURE, Mentions, Place, Thing
from pico_allen.extraction.noun_phrases import ADJECTIVE
from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.tidying import stems
from pico_allen.extraction.word_lists import word_set
from pico_allen.record.facts import OUTCOME

_NO_OUTCOME = frozenset(
    stems(
        "efficacy effectiveness effect effects outcome outcomes end point endpoint endpoints "
        "primary secondary main clinical change changes results measures scores levels rate rates "
        "mean total overall response benefit impact improvement difference time data parameters "
        "treatment therapeutic incidence baseline values number risk need size function "
        "quality plasma serum urine saliva blood samples this questionnaire checklist tools date "
        "surgery grade onset item items problems severity length duration absolute relative "
        "reduction odds hazard ratio average frequency prevalence occurrence presence degree "
        "proportion percentage quantitation tolerated visual analog analogue numeric numerical "
        "rating scale method vas cm mm point self well basally"
    )
)
# Two outcomes that differ in no other words are one.
_IMMATERIAL = _NO_OUTCOME | frozenset(
    stems(
        "postoperative post patient patients use consumption utilization dose requirement "
        "intensity median low used hr hour reported index"
    )
)
_HARMS = re.compile(r"(?:adverse|side)[ -](?:drug )?(?:events?|effects?|reactions?)")
_DOING = re.compile(
    "(?:achieve|maintain|calculate|report|assess|measure|evaluate|determine) (?!of)"
    "|(?:evaluation|assessment|measurements?|measures|prevention|improvement|consisting) of "
    "|(?:against|experiencing|monitoring|documentation of|his|her|rarely|favou?rable|excellent) "
)
# How something was measured, in whom, or before the study.
_NOT_MEASURED = re.compile(
    r"(?:patients|subjects|baseline) .*|.*(?:graphy|scopy|metry|imaging|magnetic stimulation)"
    r"|age|sex|gender|(?:marital|educational) status"
)
_AND = re.compile(r",? and (?![^(]*\))")
_LIST = re.compile(", | and | or ")
#: The ranking's probability from which it vouches for an outcome, and from which it proposes one.
_BACKED, _PROPOSED = 0.03, 0.1
#: After this many, one more is named only if the methods list it.
_FEW = 3
# Words that agree in this many letters count as one, as "required" and "requirement" do.
_STEM = 6
_OF_MEASURING = word_set(
    "outcome outcomes endpoint endpoints end measured assessed evaluated recorded"
)


def outcomes(prose: Prose, mentions: Mentions, primary: str) -> list[Thing]:
    """The outcomes, best first. The best is the one that names the `primary` outcome."""
    ranked = mentions.things(mentions.ranked(OUTCOME, _DOING))
    proposed = [x.shown for x in ranked if x.votes(OUTCOME) >= _PROPOSED and x.probability]
    marked = list(mentions.places("O", _DOING))
    places = [each for place in marked for each in _items(place, marked)]
    places += (x for x in proposed if not _LIST.search(x.lower))
    named = set(mentions.spelled_out(stems(primary.lower())))
    methods = (line for line in prose.own if line.role.startswith("meth"))
    listing = {line for line in methods if not _OF_MEASURING.isdisjoint(line.tokens)}
    votes = [(thing.words, thing.votes(OUTCOME)) for thing in ranked]
    scores = {}
    for thing in filter(_is_an_outcome, mentions.things(places)):
        backing = sum(
            [x * len(thing.words & words) / len(thing.words | words) for words, x in votes]
        )
        if _is_sure(thing, backing if mentions.are_ranked else None, named, listing):
            scores[thing] = _outcome_score(thing, named, listing) + 4 * backing
    best = list(_distinct(sorted(scores, key=scores.__getitem__, reverse=True)))
    is_listed = best[_FEW:] and any(place.line in listing for place in best[_FEW].places)
    return best[: _FEW + bool(is_listed)]


def _items(place: Place, marked: Sequence[Place]) -> list[Place]:
    """The two in "sleep quality and foot pain", if one of them is also marked by itself."""
    if " and " not in place.lower:
        return [place]
    parts = list(place.parts(_AND))
    words = [set(stems(part.lower)) for part in parts]
    alone = [each for other in marked if len(each := set(stems(other.lower))) > 1]
    is_list = all(len(x) > 1 for x in words) and any(x <= y for x in alone for y in words)
    return parts if is_list else [place]


def _is_sure(thing: Thing, backing: float | None, primary: Set[str], listing: Set[Line]) -> bool:
    """One mention is often a slip of the model's, unless something else speaks for it."""
    is_repeated = len(thing.places) > 1
    if backing is None:
        return thing.probability >= SURE or is_repeated
    if backing >= _BACKED or thing.words <= primary:
        return True
    is_listed = any(place.line in listing for place in thing.places)
    return thing.probability >= (SURE if is_repeated else 0.75 if is_listed else 0.9)


def _distinct(things: Iterable[Thing]) -> Iterator[Thing]:
    """Less those that say nothing but "incidence" or "score" beyond an earlier one."""
    said: list[set[str]] = []
    for thing in things:
        words = {word[:_STEM] for word in thing.words - _IMMATERIAL or thing.words - _NO_OUTCOME}
        words = {"harms"} if _HARMS.search(thing.shown.lower) else words
        if not any(words <= each or each <= words for each in said):
            said.append(words)
            yield thing


def _is_an_outcome(thing: Thing) -> bool:
    return (
        thing.says_more_than(_NO_OUTCOME)
        and not _NOT_MEASURED.fullmatch(thing.shown.lower)
        and not ADJECTIVE.fullmatch(thing.shown.lower)
    )


def _outcome_score(thing: Thing, primary: Set[str], listing: Set[Line]) -> float:
    """`listing` has the sentences that say what was measured."""
    roles = {place.line.role[:4] for place in thing.places}
    is_listed = any(place.line in listing for place in thing.places)
    shared = len(thing.words & primary)
    return (
        thing.probability
        + 4 * (shared > len(thing.words) / 2) * (0.5 + shared / max(len(primary), 1))
        + 0.25 * min(len(thing.places) - 1, 3)
        + 0.5 * is_listed
        + 0.3 * ("titl" in roles)
        + 0.2 * ("obje" in roles)
        + 0.3 * ("resu" in roles)
        - 0.15 * max(len(thing.key) - 6, 0)
        - 0.8 * (not any(place.line.is_own for place in thing.places))
    )
