"""The population, intervention, comparator and outcomes: a few whole phrases each, best first."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from pico_allen.extraction import comparison, treatments
from pico_allen.extraction.arms import Arm
from pico_allen.extraction.mentions import Mentions, Place, Thing
from pico_allen.extraction.prose import Cue, Line, Prose
from pico_allen.extraction.sample_size import NUMBER_WORDS, PEOPLE
from pico_allen.extraction.tidying import stems, tidy
from pico_allen.extraction.word_lists import any_of, word_set
from pico_allen.record.annotations import Phrases
from pico_allen.record.facts import COMPARATOR, INTERVENTION, OUTCOME, PHRASE, POPULATION, Fact
from pico_allen.record.schemes import PHRASES

_PEOPLE = frozenset(stems(" ".join(PEOPLE)))
_NO_POPULATION = frozenset(
    stems(
        "patients participants subjects individuals persons people pts cases controls users "
        "members respondents volunteers study all these this eligible consecutive total group "
        "groups population sample cohort our enrolled selected randomized randomised n other"
    )
)
_NO_OUTCOME = frozenset(
    stems(
        "efficacy effectiveness effect effects outcome outcomes end point endpoint endpoints "
        "primary secondary main clinical change changes results measures scores levels rate rates "
        "mean total overall response benefit impact improvement difference time data parameters "
        "treatment therapeutic incidence baseline values number risk"
    )
)
# The count has a column of its own: "a total of 40 consecutive adults" is "adults".
_COUNT = re.compile(
    r"(?:(?:total|sample|cohort|series|group) of )?(?:(?:[0-9][0-9,]*(?: [0-9]{3})*|(?:"
    rf"{any_of(NUMBER_WORDS)})(?:[ -](?:and )?(?:{any_of(NUMBER_WORDS)}))*)"
    r" (?!to |- |or |and |(?:year|month|week|day)s?\b))?(?:(?:all|consecutive|eligible|these) )*"
)
_NEVER_GIVEN = {treatments.CONTROL, ("placebo",), ("sham",), ("healthy", "control")}
_COUNTED = re.compile(
    rf" (?:consecutive )?((?:(?!(?:of|in|were|and|to) )[\w-]+ ){{0,4}}?{any_of(PEOPLE)}\b"
    r"(?: (?:with|undergoing|aged) [\w' -]{1,70}?"
    r"(?=[,.;:]| ?\(| (?:and|were|was|in|from|who|at|between|\w+ed)\b))?)"
)
# Where a phrase runs on from the people into the setting, or into the rest of its sentence.
_RUNS_ON = re.compile(
    r",? (?:of (?:which|whom)|at (?:our|the|a) (?!time|age|risk|end|start)|using "
    r"|between [a-z]+ [12]"
    r"|during the (?:year|period))|(?<! who)(?<! that)(?<! and)(?<! which),? (?:were|are) "
)
# What is left of "systolic and diastolic pressure".
_ADJECTIVE = re.compile(
    r"(?!survival|withdrawal|removal|interval|arousal|memory|history)"
    r"[a-z]+(?:al|ic|ous|ive|ary|ory|lar)|mild|moderate|severe|middle|single|high|low"
)
_OF_TREATING = Cue(
    "treat|therap|interven|drug|surg|administ|effic|effect|receiv|underw|train|program|dose|inject",
    r"\b(?:treat|interven|drug|surg|administ|effic|effect|receiv|underw|train|program|dose|inject)"
    "|therap",
)
_OF_MEASURING = word_set(
    "outcome outcomes endpoint endpoints end measured assessed evaluated recorded"
)
_OF_COMPARING = re.compile(
    r"\b(?:versus|vs|compar\w+|controls?|controlled|placebo|sham|random\w+|groups|arms|than)\b"
)

#: The most phrases in a cell.
MOST = {POPULATION: 2, INTERVENTION: 3, COMPARATOR: 2, OUTCOME: 5}
#: The probabilities at which a thing is named first in its cell, and after another.
_FIRST, _FURTHER = 0.15, 0.2
#: Below this probability, a phrase needs more in its favour than having been marked once.
_SURE = 0.6


class PhraseCells:
    """
    Chooses among a document's phrases. What a person marked is all kept, except for repeats.
    """

    def __init__(self, prose: Prose, phrases: Phrases) -> None:
        self._prose, self._phrases = prose, phrases
        self._mentions = Mentions(prose, phrases.mentions)
        self._by_hand = phrases.origin == "user"

    def population(self, size: Fact | None = None) -> Iterator[Fact]:
        """Who was studied. Failing a phrase, they are the people that the sample `size` counts."""
        places = self._mentions.places("P", _COUNT)
        things = self._mentions.things(places if self._by_hand else map(_shortened, places))
        if not self._by_hand:
            things = [thing for thing in things if _says_more(thing, _NO_POPULATION)]
            counted = () if things else self._mentions.things(self._counted(size))
            things += [thing for thing in counted if _says_more(thing, _NO_POPULATION)]
        ranked = sorted(things, key=lambda thing: -_population_score(thing, things))
        if not self._by_hand:
            ranked[1:] = [x for x in ranked[1:] if x.probability >= _SURE and len(x.key) <= 8]
        return self._facts(POPULATION, ranked, most_overlap=0.4)

    def _counted(self, size: Fact | None) -> Iterator[Place]:
        if size is None or size.end is None or size.details:
            return
        for line in self._prose.lines:
            if line.field == size.field and line.start < size.end <= line.end:
                match = _COUNTED.match(line.lower, line.own_span(size.end, size.end)[0])
                if match and (span := tidy(line, *match.span(1))):
                    yield Place(line, *span, 0.0, "counted")

    def outcomes(self, primary: str = "") -> Iterator[Fact]:
        """What was measured, starting with the phrase that names the `primary` outcome."""
        things = self._mentions.things(self._mentions.places("O"))
        if not self._by_hand:
            things = list(filter(_is_an_outcome, things))
        named = set(self._mentions.spelled_out(stems(primary.lower())))
        methods = (line for line in self._prose.own if line.role.startswith("meth"))
        listing = {line for line in methods if not _OF_MEASURING.isdisjoint(line.tokens)}
        things.sort(key=lambda thing: -_outcome_score(thing, named, listing))
        return self._facts(OUTCOME, things, most_overlap=0.75)

    def treatments(self, arms: Sequence[Arm], is_trial: bool, is_given: bool) -> Iterator[Fact]:
        """
        The interventions and then the comparators.

        # Parameters

        is_trial : `bool`
            Whether the design implies a comparator.
        is_given : `bool`
            Whether the design allows an intervention.
        """
        if self._by_hand:
            things = self._mentions.things(self._mentions.places("I"))
        else:
            things = treatments.candidates(self._prose, self._mentions, arms) if is_given else []
        if not things:
            return
        chances = comparison.chances_of(things, self._prose, arms)
        as_given, as_control = (dict(zip(things, each, strict=True)) for each in chances.T.tolist())
        lines = (self._prose.title, *self._prose.own)
        compares = is_trial or any(_OF_COMPARING.search(line.lower) for line in lines)
        given, controls = _divide(as_given, as_control, is_trial, compares)
        if self._by_hand:
            given += [thing for thing in things if thing not in controls]
        elif not is_trial:
            # The ranking always has a winner, but only a trial is sure to have an intervention.
            if not (
                given and _is_firm(given[0]) and any(_OF_TREATING.search(x.lower) for x in lines)
            ):
                return
            given = list(filter(_is_firm, given))
        yield from self._facts(INTERVENTION, given, 0.5, chances=as_given)
        yield from self._facts(COMPARATOR, controls, 0.5, chances=as_control)

    def others(self) -> Iterator[Fact]:
        """The phrases of a user's model whose labels are not ours, each label in its own column."""
        for label in self._mentions.labels:
            if PHRASES.get(label) is None:
                things = self._mentions.things(self._mentions.places(label))
                things.sort(key=lambda thing: -thing.probability)
                yield from self._facts(PHRASE, things, column=f"{label} phrases")

    def _facts(
        self,
        kind: str,
        ranked: Iterable[Thing],
        most_overlap: float = 0.99,
        chances: dict[Thing, float] | None = None,
        **details: str,
    ) -> Iterator[Fact]:
        if self._by_hand:
            details["from"], most_overlap = "phrases", 0.99
        chosen: list[Thing] = []
        for thing in ranked:
            if len(chosen) == MOST.get(kind) and not self._by_hand:
                break
            if all(thing.overlap(other) <= most_overlap for other in chosen):
                chosen.append(thing)
                line, start, end, *_ = place = thing.shown
                chance = round(chances[thing] if chances else thing.probability, 3)
                origin = self._phrases.origin if self._by_hand or place.way == "marked" else "rule"
                yield line.fact(
                    kind,
                    thing.name if chances else thing.text,
                    (start, end),
                    origin,
                    chance,
                    **details,
                )


def _shortened(place: Place) -> Place:
    line, start, end, *_ = place
    runs_on = _RUNS_ON.search(line.lower, start + 1, end)
    span = runs_on and tidy(line, start, runs_on.start())
    return place._replace(end=span[1]) if span else place


def _is_firm(thing: Thing) -> bool:
    in_title = any(place.line.field == "title" for place in thing.places)
    return thing.probability >= _SURE / (2 if in_title and len(thing.places) > 1 else 1)


def _is_an_outcome(thing: Thing) -> bool:
    return (
        _says_more(thing, _NO_OUTCOME)
        and not _ADJECTIVE.fullmatch(thing.shown.lower)
        and (thing.probability >= _SURE or len(thing.places) > 1)
    )


def _says_more(thing: Thing, vague: Set[str]) -> bool:
    return any(not (word in vague or word in NUMBER_WORDS or word.isdigit()) for word in thing.key)


def _population_score(thing: Thing, things: Sequence[Thing]) -> float:
    """The best phrase names people and what ails them, in words that the abstract repeats."""
    roles = {place.line.role[:4] for place in thing.places}
    telling = thing.words - _PEOPLE
    echoes = sum(len(x.places) for x in things if x is not thing and telling & x.words)
    return (
        thing.probability
        + 0.8 * bool(telling and thing.words & _PEOPLE)
        + 0.15 * min(len(telling), 4)
        - 0.15 * max(len(thing.key) - 8, 0)
        + 0.15 * min(echoes + len(thing.places) - 1, 3)
        + 0.3 * ("titl" in roles)
        + 0.3 * ("meth" in roles)
        + 0.2 * ("obje" in roles)
        - 0.8 * (not any(place.line.is_own for place in thing.places))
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


def _divide(
    as_given: dict[Thing, float], as_control: dict[Thing, float], is_trial: bool, compares: bool
) -> tuple[list[Thing], list[Thing]]:
    """The interventions and the comparators, best first. Nothing is both."""
    given, controls = (sorted(each, key=each.__getitem__)[::-1] for each in (as_given, as_control))
    given = [thing for thing in given if thing.key not in _NEVER_GIVEN]
    if not given:
        return [], controls[:1] if is_trial else []
    first = given[0]
    # "Tea" is no comparator of "green tea", but may be of "tea plus milk", as "no tea" is of "tea".
    controls = [
        thing
        for thing in controls
        if compares and thing is not first and (as_control[thing] > 0.4 or not thing.repeats(first))
    ]
    least = _FIRST if is_trial else 2 * _FIRST
    controls = [x for n, x in enumerate(controls) if as_control[x] >= (_FURTHER if n else least)]
    if len(controls) > 1:
        controls = [thing for thing in controls if thing.key != treatments.CONTROL]
    controls[1:] = [thing for thing in controls[1:] if as_control[thing] > as_given[thing]]
    further = (x for x in given[1:] if as_given[x] >= _FURTHER / 2 and as_given[x] > as_control[x])
    return [first, *(x for x in further if not any(map(x.repeats, controls)))], controls
