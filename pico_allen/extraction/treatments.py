"""Every stretch of an abstract that might name an intervention or a comparator."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pico_allen.extraction.arms import Arm
from pico_allen.extraction.mentions import Mentions, Place, Thing
from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.sample_size import PEOPLE
from pico_allen.extraction.tidying import JOINING, stems, tidy
from pico_allen.extraction.word_lists import any_of, word_set
from pico_allen.record.facts import COMPARATOR, INTERVENTION, POPULATION

CONTROL = ("control",)
CONTROL_WORDS = word_set(
    "placebo sham usual standard routine conventional wait waiting waitlist no control controls "
    "vehicle saline"
)
_CARE = (
    "care|treatment|therapy|practice|diet|advice|education|management|rehabilitation"
    "|physiotherapy|information"
)
# Comparators that a phrase model passes over, since they are hardly things at all.
_CONTROL = re.compile(
    r"\b(?:placebo|sham|vehicle|(?:normal )?saline|(?:usual|standard|routine|conventional)(?: of)?"
    rf"(?: medical| clinical)?[ -](?:{_CARE})|(?:care|treatment)[ -]as[ -]usual"
    r"|wait(?:ing)?[ -]?list"
    r"|no (?:further |additional )?(?:treatment|intervention)|(?:healthy |historical )?controls"
    r"|(?:(?<=the )|(?<=\()|(?<= or )|(?<= a )|(?<=than )|(?<=with )|(?<= to )|(?<=and ))control"
    r"(?! of)|control(?= (?:groups?|arms?|conditions?|subjects|patients|participants|\(n)\b))\b"
)
#: Words that name no treatment by themselves.
_VAGUE = frozenset(
    stems(
        "intervention treatment therapy experimental study group arm active test two both other "
        "same program programme drug dose trial first second third each training three four one "
        "effect efficacy safety use different baseline those not without alone more less after "
        "b c d x ii iii intravenously orally every continued loading minutes m2 "
        f"g mg kg ml μg µg day week month daily once twice receive received {' '.join(PEOPLE)}"
    )
) - {"control"} | {"a"}
_NO_NAME = word_set(
    "after before during among within into over under compared when while via using followed "
    "receive received receiving group groups arm arms randomised randomized randomly n will did "
    "does can may improve improves improved reduce reduces reduced showed resulted significantly "
    "patients"
)
_ENDS_A_NAME = any_of(_NO_NAME | JOINING - {"a"})
_NAME = rf"(?:(?!(?:{_ENDS_A_NAME})\b(?!-))[\w%+/'.-]*[\w%+](?: |\b)){{1,5}}"
# A name after "versus" or "assigned to", or before "group".
_BY_CUE = re.compile(
    r"\b(?:versus|vs\.?|either|or|than(?: in| with)?|compar\w+(?: with| to| of)?|between"
    r"|(?:randomi[sz]ed|assigned|allocated|superior) to|receiv\w+|(?:effects?|efficacy|impact"
    rf"|effectiveness) of|underwent|undergo|treated with) (?=(?:the |an? )?({_NAME}))"
)
_BEFORE_GROUP = re.compile(r"\b(?:the|an?) ((?:[\w+/-]+ ){0,2}?[\w+/-]+ (?:group|arm))\b")
_OF_COMPARING = word_set(
    "versus vs either compare compared comparing comparison randomized randomised randomly "
    "assigned allocated effect effects efficacy effectiveness impact received"
)
_LEAD = re.compile(
    r"(?:(?:effects?|efficacy|use|administration|addition|ingestion|supplementation|those) of"
    r"|treatment with|combination with|[a-z]+ed (?:with|an?|the)|.* either"
    r"|(?:(?:other|control|study|one) )?group(?: \w{1,3})?(?: patients)?"
    r" (?:with|[a-z]+ed|had|underwent|was given)(?: an?)?|other group|dose of"
    r"|receiv\w+|consumed|only|adding|group \w{1,3}[:,-]) "
)
_TRAILING = re.compile(
    r"(?: (?:groups?|arms?|(?:for|over|every) [0-9]+)|[ -](?:treated|controlled))+$"
    r"|(?: group)? (?:received|responded|was|were|through week|on(?= intra| post| the))\b"
    r"(?![^(]*\))"
)
_OPPOSED = re.compile(r" (?:versus|vs\.?|compared (?:with|to)) ")
_BETWEEN = re.compile(rf"(?<![0-9])(?:,? (?:and|or) |, )|{_OPPOSED.pattern}")
_UNITS = r" ?-?(?:[mµμn]?g|mcg|mmol|ml|iu|u|%|gy)(?![a-z])(?:/[a-z0-9]+)*"
_UNIT = re.compile(rf"(?: (?:or|and|to) [0-9.]+)?{_UNITS}")
_AMOUNT = rf"[0-9][0-9.,]*{_UNITS}"
_DOSE_BEFORE = re.compile(
    rf"(?:(?:{_AMOUNT}|(?:[0-9]+|[a-z]+)[ -](?:min(?:ute)?|day|week|month)s?|single|daily|weekly"
    r"|per day|doses?|injections?|infusions?|course|oral|intravenous)(?: of)? )+"
)
_DOSE_AFTER = re.compile(
    rf" (?:at )?{_AMOUNT}(?: (?:once|twice|per|a|daily|day|weekly|bid|tid|orally)\b)*"
)
_EITHER = re.compile(rf"(?<![0-9])(?<!with),? (?:and/)?or (?![^(]*\))|{_OPPOSED.pattern}")
_COMPARING = ("comparing ", "compare ", "we compared ", "comparison of ")
_AGAINST = re.compile(rf"{_EITHER.pattern}| with (?!.* (?:with|to|versus|vs)\b)(?![^(]*\))")
_BOTH = re.compile(r"(?<![0-9])(?:,? and |, )(?![^(]*\))")
# Where an abstract has none of these, "A and B" is more often two arms than one.
_OF_COMBINING = word_set(
    "alone combination combinations combined combining plus adding added adjunct adjunctive"
)
_STARTED = re.compile(r"(?:[\w.%]+[-/])+$")
_UNFINISHED = re.compile(r"(?:[-/](?!controlled|treated|based|induced|related)\w+|\.[0-9]+)+")
_NUMBER_BEFORE = re.compile(r"[0-9][0-9.,]* $")
_COMBINED = re.compile(r" ?\+ ?| (?:plus|with|and|combined with|in combination with) ")


def candidates(prose: Prose, mentions: Mentions, arms: Sequence[Arm]) -> list[Thing]:
    """
    The model's phrases and the names of arms. Then its ranked phrases or, if it ranks none, its
    phrases cut and extended in the ways that it errs, the usual controls, and names after words
    of comparing.
    """
    marked = list(map(_with_unit, mentions.places("I", _LEAD)))
    of_arms = [Place(arm.size.line, arm.start, arm.end, 0.0, "arm") for arm in arms]
    if mentions.are_ranked:
        ranked = (x for kind in (INTERVENTION, COMPARATOR) for x in mentions.ranked(kind, _LEAD))
        # With no treatment to name, the ranking falls back on the disease.
        ranked = (x for x in ranked if x.probability or not mentions.is_marked(POPULATION, x))
        places = [part for place in (*ranked, *marked) for part in _choices(_whole(place))]
        places = [*_unlisted(places, prose, mentions), *of_arms]
    else:
        places = [place for place in marked if not _OPPOSED.search(place.lower)]
        places += [*_guesses(marked), *of_arms]
        places += (place for line in (prose.title, *prose.own) for place in _by_rule(line))
    distinct: dict[tuple[Line, int, int, float], Place] = {}
    for place in places:
        if " " in place.lower or "-" in place.lower:
            trailing = _TRAILING.search(place.lower)
            if span := trailing and tidy(place.line, place.start, place.start + trailing.start()):
                place = place._replace(start=span[0], end=span[1])
        distinct.setdefault((*place[:3], place.vote), place)
    return [thing for thing in mentions.things(distinct.values()) if _names_something(thing)]


def _whole(place: Place) -> Place:
    """The place with all of a word that it starts or ends in, as "2 mg/kg" for "kg"."""
    text, start, end = place.line.lower, place.start, place.end
    if text[start - 1] in "-/" and (before := _STARTED.search(text, max(start - 30, 0), start)):
        start = before.start()
    if after := _UNFINISHED.match(text, end):
        end = after.end()
    if _UNIT.match(text, start) and (amount := _NUMBER_BEFORE.search(text, 0, start)):
        start = amount.start()
    return _with_unit(Place(place.line, start, end, *place[3:]))


def _choices(place: Place) -> Iterator[Place]:
    """The arms in "A or B", which share its vote."""
    words = place.lower
    if place.line.lower.endswith(_COMPARING, 0, place.start):
        yield from place.parts(_AGAINST)
    elif "or " in words or " v" in words or " compared" in words:
        yield from place.parts(_EITHER)
    else:
        yield place


def _unlisted(places: Sequence[Place], prose: Prose, mentions: Mentions) -> Iterator[Place]:
    """Likewise for "A and B", where one of them is also named alone and they are not combined."""
    lists = {place for place in places if " and " in place.lower or ", " in place.lower}
    if not lists:
        yield from places
        return
    named = {mentions.spelled_out(stems(place.lower)) for place in places}
    may_combine = any(not _OF_COMBINING.isdisjoint(x.tokens) for x in (prose.title, *prose.own))
    sides = _OPPOSED.split(prose.title.lower)
    for place in places:
        parts = list(place.parts(_BOTH)) if place in lists else []
        is_list = parts[1:] and any(mentions.spelled_out(stems(x.lower)) in named for x in parts)
        if is_list and may_combine:
            # The title may still set them against each other.
            found = [[part.lower.split()[0] in side for side in sides] for part in parts]
            is_list = all(sum(each) == 1 for each in found) and found[0] != found[1]
        yield from parts if is_list else [place]


def _guesses(marked: Sequence[Place]) -> Iterator[Place]:
    for place in marked:
        yield from _variants(place)
    for one, other in pairwise(marked):
        if one.line is other.line and _COMBINED.fullmatch(one.line.lower, one.end, other.start):
            yield one._replace(end=other.end, way="joined")


def _with_unit(place: Place) -> Place:
    """A phrase may stop between a dose and its unit."""
    if place.lower[-1].isdigit() and (unit := _UNIT.match(place.line.lower, place.end)):
        return place._replace(end=unit.end())
    return place


def _names_something(thing: Thing) -> bool:
    telling = [word for word in thing.key if word not in _VAGUE and not word[0].isdigit()]
    return bool(telling) and thing.key[0] != "baseline" and len(thing.text) > 1


def _tidied(place: Place, start: int, end: int, way: str) -> Iterator[Place]:
    if span := tidy(place.line, start, end):
        yield Place(place.line, *span, place.probability, way)


def _variants(place: Place) -> Iterator[Place]:
    text, start, end = place.line.lower, place.start, place.end
    if _BETWEEN.search(text, start, end):
        yield from (part._replace(way="part") for part in place.parts(_BETWEEN))
    before, after = _DOSE_BEFORE.match(text, start, end), _DOSE_AFTER.search(text, start, end + 40)
    if after and after.start() <= end < after.end():
        yield from _tidied(place, start, after.end(), "dosed")
    if before or (after and after.start() < end):
        first = before.end() if before else start
        last = after.start() if after and first < after.start() < end else end
        yield from _tidied(place, first, last, "core")


def _by_rule(line: Line) -> Iterator[Place]:
    text, tokens, blank = line.lower, line.tokens, Place(line, 0, 0, 0.0)
    if not CONTROL_WORDS.isdisjoint(tokens):
        yield from (Place(line, *each.span(), 0.0, "usual") for each in _CONTROL.finditer(text))
    if "group" in tokens or "arm" in tokens:
        for match in _BEFORE_GROUP.finditer(text):
            if JOINING.isdisjoint(match[1].split()):
                yield from _tidied(blank, *match.span(1), "group")
    if not line.role.startswith("result") and not _OF_COMPARING.isdisjoint(tokens):
        for match in _BY_CUE.finditer(text):
            yield from _tidied(blank, *match.span(1), "cue")
