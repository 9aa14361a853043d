"""What was measured."""

from __future__ import annotations

import re
from collections.abc import Set

from pico_allen.extraction.mentions import SURE, Mentions, Thing
from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.tidying import stems
from pico_allen.extraction.word_lists import word_set

_NO_OUTCOME = frozenset(
    stems(
        "efficacy effectiveness effect effects outcome outcomes end point endpoint endpoints "
        "primary secondary main clinical change changes results measures scores levels rate rates "
        "mean total overall response benefit impact improvement difference time data parameters "
        "treatment therapeutic incidence baseline values number risk need size function "
        "quality plasma serum urine saliva blood samples this questionnaire checklist tools date"
    )
)
_DOING = re.compile(
    "(?:achieve|maintain|calculate|report|assess|measure|evaluate|determine) (?!of)"
)
# What is left of "systolic and diastolic pressure".
_ADJECTIVE = re.compile(
    r"(?!survival|withdrawal|removal|interval|arousal|memory|history)"
    r"[a-z]+(?:al|ic|ous|ive|ary|ory|lar)|mild|moderate|severe|middle|single|high|low"
)
_OF_MEASURING = word_set(
    "outcome outcomes endpoint endpoints end measured assessed evaluated recorded"
)


def outcomes(prose: Prose, mentions: Mentions, primary: str) -> list[Thing]:
    """The outcomes, best first. The best is the one that names the `primary` outcome."""
    things = filter(_is_an_outcome, mentions.things(mentions.places("O", _DOING)))
    named = set(mentions.spelled_out(stems(primary.lower())))
    methods = (line for line in prose.own if line.role.startswith("meth"))
    listing = {line for line in methods if not _OF_MEASURING.isdisjoint(line.tokens)}
    return sorted(things, key=lambda thing: -_outcome_score(thing, named, listing))


def _is_an_outcome(thing: Thing) -> bool:
    return (
        thing.says_more_than(_NO_OUTCOME)
        and not thing.shown.lower.startswith(("patients ", "subjects "))
        and not _ADJECTIVE.fullmatch(thing.shown.lower)
        and (thing.probability >= SURE or len(thing.places) > 1)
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
