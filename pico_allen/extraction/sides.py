"""Sort what was given into interventions and comparators, or find that there were none."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from pico_allen.extraction import comparison, treatments
from pico_allen.extraction.arms import Arm
from pico_allen.extraction.mentions import SURE, Thing
from pico_allen.extraction.prose import Cue, Line, Prose
from pico_allen.extraction.word_lists import word_set
from pico_allen.record.facts import COMPARATOR, INTERVENTION

_NEVER_GIVEN = {treatments.CONTROL, ("placebo",), ("sham",), ("healthy", "control")}
# Words by which a comparator may differ from an intervention that has all its other words.
_CONTRASTS = treatments.CONTROL_WORDS | word_set("without non alone only plus combination combined")
_NOTHING = word_set("placebo sham saline vehicle no without alone")
_COMBINED = re.compile(r"\+| (?:and|with|plus) ")
_OF_TREATING = Cue(
    "treat|therap|interven|drug|surg|administ|effic|effect|receiv|underw|train|program|dose|inject",
    r"\b(?:treat|interven|drug|surg|administ|effic|effect|receiv|underw|train|program|dose|inject)"
    "|therap",
)
_OF_COMPARING = re.compile(
    r"\b(?:versus|vs|compar\w+|controls?|controlled|placebo|sham|random\w+|groups|arms|than)\b"
)
#: The probabilities at which a thing is named first in its cell, and after another.
_FIRST, _FURTHER = 0.15, 0.35


def sides(
    things: Sequence[Thing], prose: Prose, arms: Sequence[Arm], is_trial: bool, treats: bool
) -> tuple[dict[Thing, float], dict[Thing, float]]:
    """
    The interventions and the comparators among `things`, best first, each with its chance.
    `treats` says that the design, if it is no trial, is still one that has an intervention.
    """
    if not things:
        return {}, {}
    chances = comparison.chances_of(things, prose, arms)
    as_given, as_control = (dict(zip(things, each, strict=True)) for each in chances.T.tolist())
    texts = [line.lower for line in (prose.title, *prose.own)]
    compares = is_trial or any(map(_OF_COMPARING.search, texts))
    named = {(arm.size.line, arm.start, arm.end) for arm in arms}
    given, controls = _divide(as_given, as_control, named, is_trial, compares)
    if not is_trial:
        # The ranking always has a winner, but only a trial is sure to have an intervention.
        is_firm = given and _is_firm(given[0]) and any(map(_OF_TREATING.search, texts))
        if not (is_firm or (given and treats and as_given[given[0]] >= 2 * _FIRST)):
            return {}, {}
        given[1:] = filter(_is_firm, given[1:])
        controls = [x for x in controls if _is_firm(x) or not _CONTRASTS.isdisjoint(x.words)]

    def chance(thing: Thing, kind: str, least: float) -> float:
        """Votes for longer and shorter names of an arm are for the same arm."""
        return min(max(least, sum([x.votes(kind) for x in things if x.repeats(thing)])), 1.0)

    return (
        {x: chance(x, INTERVENTION, as_given[x]) for x in given},
        {x: chance(x, COMPARATOR, as_control[x]) for x in controls},
    )


def _is_firm(thing: Thing) -> bool:
    in_title = any(place.line.field == "title" for place in thing.places)
    return thing.probability >= SURE / (2 if in_title and len(thing.places) > 1 else 1)


def _divide(
    as_given: dict[Thing, float],
    as_control: dict[Thing, float],
    arms: Set[tuple[Line, int, int]],
    is_trial: bool,
    compares: bool,
) -> tuple[list[Thing], list[Thing]]:
    """The interventions and the comparators, best first. Nothing is both."""
    given, controls = (sorted(each, key=each.__getitem__)[::-1] for each in (as_given, as_control))
    given = [thing for thing in given if thing.key not in _NEVER_GIVEN]
    if not given:
        return [], controls[:1] if is_trial else []
    controls = controls if compares else []

    def rival(thing: Thing) -> float:
        return next((as_control[x] for x in controls if x is not thing and _differ(x, thing)), 0.0)

    # Two arms can each be the likeliest for both sides, so the pair is chosen together.
    first = max(given[:4], key=lambda thing: as_given[thing] * (rival(thing) + _FURTHER))
    given.remove(first)
    controls = [x for x in controls if x is not first and _differ(x, first)]
    least = _FIRST / 2 if is_trial else 1.5 * _FIRST
    controls = [x for n, x in enumerate(controls) if as_control[x] >= (_FURTHER if n else least)]
    if len(controls) > 1:
        controls = [thing for thing in controls if thing.key != treatments.CONTROL]

    def is_further(thing: Thing, own: dict[Thing, float], other: dict[Thing, float]) -> bool:
        is_arm = any(place[:3] in arms for place in thing.places)
        is_likely = own[thing] >= _FURTHER and thing.probability >= SURE
        return own[thing] > other[thing] and (is_arm or is_likely)

    controls[1:] = [x for x in controls[1:] if is_further(x, as_control, as_given)]
    further = (x for x in given if is_further(x, as_given, as_control))
    return [first, *(x for x in further if not any(map(x.repeats, controls)))], controls


def _differ(control: Thing, given: Thing) -> bool:
    """
    Tea is no comparator of green tea, but may be of tea plus milk, as no tea is of tea. Rest plus
    tea is no comparator of tea, but the arm that was given it.
    """
    ours, theirs = (len(_COMBINED.findall(each.shown.lower)) for each in (control, given))
    if control.words > given.words and ours > theirs:
        return not _NOTHING.isdisjoint(control.words - given.words)
    if not _CONTRASTS.isdisjoint(control.words ^ given.words):
        return True
    if control.repeats(given):
        is_the_addition = control.votes(INTERVENTION) > control.votes(COMPARATOR)
        is_negated = not _NOTHING.isdisjoint(control.words & given.words)
        return theirs > ours and not (is_the_addition or is_negated)
    return not control.shown.meets(given.shown)
