"""How long a study followed its participants."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.sample_size import NUMBER_WORDS, read_words
from pico_allen.extraction.word_lists import any_of
from pico_allen.record.facts import FOLLOW_UP, Fact

_DAYS = {"hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 30.4, "year": 365.0}
_SHORT = {"h": "hour", "hr": "hour", "d": "day", "wk": "week", "mo": "month"}
_SHORT |= {"y": "year", "yr": "year"}
_WORD = any_of(NUMBER_WORDS)
_NUMBER = rf"(?:[0-9]{{1,4}}(?:\.[0-9]{{1,2}})?|(?:{_WORD})(?:-(?:{_WORD}))?)"
_UNIT = "|".join([*_DAYS, *_SHORT])
_SPREAD = r"(?: ?(?:±|\+/-) ?[0-9.]+| ?[(\[][^()\[\]]{1,40}[)\]])?"
_TIME = (
    rf"(?<![\w.,])(?P<time>(?:(?P<least>{_NUMBER})(?: to | ?- ?))?(?P<number>{_NUMBER}){_SPREAD}"
    rf"[ -]?(?P<unit>{_UNIT})s?)\b(?![ -](?:old|of age|interval|period (?:from|between)))"
)
# "at 3, 6 and 12 months", and "at 6 weeks and 1 year".
_EARLIER = rf"(?:(?:baseline|{_NUMBER}(?:[ -]?(?:{_UNIT})s?|-)?)(?:,? and |, )(?:at )?){{0,8}}"
_FOLLOW = r"follow[ -]?up"
_HOW = r"(?:median|mean|average|minimum|maximum)"
_ABOUT = r"(?:(?:up to|at least|approximately|about|more than|over|a further|another) )?"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_HOW}{_SPREAD} (?:\w+ )?(?:of )?)?{_FOLLOW}(?: (?:period|time|duration|length)s?)?"
        rf"{_SPREAD}(?: (?:for|of|in|among) (?:[a-z]+ ){{0,3}}?"
        r"(?:patients|participants|survivors|cohort)"
        r"(?: in this [a-z]+)?)?"
        rf"(?: of| was| were| is| at| for| lasted| ranged from| averaged|[:,]| ?[=(]) ?"
        rf"(?:(?:an? )?{_HOW}(?: of|,)? )?{_ABOUT}{_EARLIER}{_TIME}",
        rf"followed(?: (?:them|patients|participants))?(?:[ -]up)?(?: \w+ly)?"
        r"(?: for| over| at| during| after| until| to)? "
        rf"(?:an? (?:{_HOW} |total )?(?:(?:period|duration|time) )?(?:of )?)?"
        rf"{_ABOUT}{_EARLIER}{_TIME}",
        rf"(?:{_HOW} (?:of )?)?{_ABOUT}{_TIME}'?(?: of)?(?: {_HOW}| post-?\w+| clinical)?"
        rf" {_FOLLOW}",
    )
]
_QUALIFIER = re.compile(r"median|mean|average|minimum|maximum|up to|at least|more than")
_QUALIFIERS = {"average": "mean", "averaged": "mean", "minimum": "at least", "maximum": "up to"}


def follow_up(prose: Prose) -> Iterator[Fact]:
    """The median or mean if there is one, and otherwise the longest time that is given."""
    lines = (line for line in (*prose.own, prose.title) if "follow" in line.lower)
    found = [each for line in lines for each in _times(line)]
    if found:
        yield max(found, key=lambda pair: pair[0])[1]


def _times(line: Line) -> Iterator[tuple[tuple[bool, float], Fact]]:
    text = line.lower
    if "followed" not in text and "up" not in text:
        return
    for pattern in _PATTERNS:
        for match in pattern.finditer(text, max(text.find("follow") - 60, 0)):
            least, number = (_digits(match[name] or "") for name in ("least", "number"))
            if not number.replace(".", "").isdecimal():
                continue
            unit = _SHORT.get(match["unit"], match["unit"])
            how = _QUALIFIER.search(match[0])
            qualifier = _QUALIFIERS.get(how[0], how[0]) if how else ""
            amount = f"{least} to {number}" if least else number
            value = f"{qualifier} {amount} {unit}{'s' * (amount != '1')}".strip()
            is_typical = qualifier in ("median", "mean")
            rank = (is_typical, 0.0 if is_typical else float(number) * _DAYS[unit])
            yield rank, line.fact(FOLLOW_UP, value, match.span("time"))


def _digits(number: str) -> str:
    return read_words(number) if number[:1].isalpha() else number
