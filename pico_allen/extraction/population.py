"""Who was studied."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pico_allen.extraction.mentions import SURE, Mentions, Place, Thing
from pico_allen.extraction.prose import Prose
from pico_allen.extraction.sample_size import NUMBER_WORDS, PEOPLE
from pico_allen.extraction.tidying import stems, tidy
from pico_allen.extraction.word_lists import any_of
from pico_allen.record.facts import Fact

_PEOPLE = frozenset(stems(" ".join(PEOPLE)))
_NO_POPULATION = frozenset(
    stems(
        "patients participants subjects individuals persons people pts cases controls users "
        "members respondents volunteers study all these this eligible consecutive total group "
        "groups population sample cohort our enrolled selected randomized randomised n other "
        "met fulfilled inclusion selection criteria gave informed consent age"
    )
)
_NO_AGE = r"(?=[0-9][0-9,]* (?!to |- |or |year|month|week|day|kg))"
# The count has a column of its own: "a total of 40 consecutive adults" is "adults".
_COUNT = re.compile(
    r"(?:[^,]{1,40}, (?:and )?(?=(?:included )?[0-9]+ (?:consecutive|patients|subjects))"
    r"|.{0,60}\b(?:consents?|approval|(?<! in )(?<! of )(?:19|20)[0-9]{2}), "
    rf"|(?:[0-9]+ and|out of|patients of) {_NO_AGE})?"
    r"(?:included |recruited |enrolled |studied |[a-z]+ed (?=[0-9]+ [a-z]+s\b)(?<!aged )"
    r"|(?:\w+ )?invited |(?:records|charts) of )?"
    r"(?:(?:total(?: number)?|minimum|(?:[\w-]+ )?sample|cohort|series|group) of "
    rf"|(?:more than|about|total) {_NO_AGE}|\([0-9]+\) )?"
    r"(?:(?:[0-9][0-9,]*(?: [0-9]{3})*|(?:"
    rf"{any_of(NUMBER_WORDS)})(?:[ -](?:and )?(?:{any_of(NUMBER_WORDS)}))*)"
    r" (?!to |- |or |and |(?:year|month|week|day)s?\b(?![- ]case)))?"
    r"(?:(?:all|consecutive|eligible|recruited|these|between|sample comprised) )*"
)
_COUNTED = re.compile(
    rf" (?:consecutive )?((?:(?!(?:of|in|were|and|to) )[\w-]+ ){{0,4}}?{any_of(PEOPLE)}\b"
    r"(?: (?:with|undergoing|aged) [\w' -]{1,70}?"
    r"(?=[,.;:]| ?\(| (?:and|were|was|in|from|who|at|between|\w+ed)\b))?)"
)
# Where a phrase runs on from the people into the setting, or into the rest of its sentence.
_RUNS_ON = re.compile(
    r",? (?:of (?:which|whom)|at (?:our|the|a) (?!time|age|risk|end|start)|using "
    r"|between [a-z]+ [12]"
    r"|during the (?:year|period))|(?<! who)(?<! that)(?<! and)(?<! which),? "
    r"(?:were|was|are|had|will|can|came|receive|started|presented|completed|reported"
    r"|participated|met|agreed|received|suffered|underwent)\b"
    r"|,? (?:who|all|through)$| to complete | the primary | than in |: "
    r"| (?:at|in|from) \w+ (?:hospitals|cent(?:er|re)s|sites|clinics)$"
    r"| whose \w+$|,? enrolled (?:in|into|onto) | (?:who|and) (?:applied to|fulfilled|met) "
    r"|, [0-9]+(?:$| \()"
    r"| (?:born|infected|operated|treated|performed|using|presenting)$| into the "
    r"| (?:admitted |referred |presenting |treated )?(?:to|in|at) our\b"
)
_SOMEONE = re.compile(rf"\b(?:{any_of(PEOPLE)}|staff|employees)\b(?!')")
_NO_CONDITION = re.compile(
    r"^(?:assessed|measured|evaluated) |[0-9],[0-9]{3}|^[0-9 .-]+ years$"
    r"|\b(?:hospital|clinic|cent(?:er|re)|university|department|(?:19|20)[0-9]{2})\b(?!-)"
)


def populations(prose: Prose, mentions: Mentions, size: Fact | None) -> list[Thing]:
    """The best phrase or, failing one, the people whom the sample `size` counts."""
    things = _telling(mentions.things(map(_shortened, mentions.places("P", _COUNT))))
    things = things or _telling(mentions.things(_counted(prose, size)))
    for thing in things:
        thing.shown = mentions.in_full(thing.shown)
    ranked = sorted(things, key=lambda thing: -_population_score(thing, things))
    return ranked[:1] + [thing for thing in ranked[1:] if _completes(thing, ranked[0])]


def _telling(things: list[Thing]) -> list[Thing]:
    """A condition may stand for those who have it, but a clause, a number or a place may not."""
    return [
        thing
        for thing in things
        if thing.says_more_than(_NO_POPULATION)
        and (_SOMEONE.search(thing.shown.lower) or not _NO_CONDITION.search(thing.shown.lower))
    ]


def _completes(thing: Thing, first: Thing) -> bool:
    """A bare "older adults" may want "hip fracture" beside it, but not other people."""
    is_short = len(thing.key) <= 6 and len(first.key) <= 3
    differs = thing.words.isdisjoint(_PEOPLE) != first.words.isdisjoint(_PEOPLE)
    return is_short and differs and thing.probability >= SURE


def _counted(prose: Prose, size: Fact | None) -> Iterator[Place]:
    if size is None or size.end is None or size.details:
        return
    for line in prose.lines:
        if line.field == size.field and line.start < size.end <= line.end:
            match = _COUNTED.match(line.lower, line.own_span(size.end, size.end)[0])
            if match and (span := tidy(line, *match.span(1))):
                yield Place(line, *span, 0.0, "counted")


def _shortened(place: Place) -> Place:
    line, start, end, *_ = place
    runs_on = _RUNS_ON.search(line.lower, start + 1, end)
    span = runs_on and tidy(line, start, runs_on.start())
    if not span or span[1] >= end:
        return place
    return _shortened(place._replace(start=span[0], end=span[1]))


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
