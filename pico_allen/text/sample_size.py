"""
The number of people in a study, where its abstract states it.

Each count of people is classed by the words around it: randomised, enrolled, merely mentioned, or
something else (screened, one arm, had an event). A size is given only if the best class has one
value and nothing in the abstract speaks against it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split(), 1)} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_WORD = "|".join([*_VALUES, "hundred", "thousand"])
_IN_WORDS = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:{_WORD})"
    rf"(?:(?:,? ?-? ?|(?:(?<=hundred)|(?<=thousand))[ -]and[ -])(?:{_WORD}))*\b"
)
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)|(?<![\w.,-])\d{1,3}(?: \d{3})+(?!\d)")
_SPACING = str.maketrans("\u2010\u2011\u2012\u2013\u00a0\u2009\u202f\n", "----    ")

_PEOPLE = (
    r"(?:(?:in|out|in-|out-)?patients|participants|subjects|volunteers|individuals|persons|people"
    r"|adults|women|men|males|females|children|infants|neonates|newborns|babies|adolescents|boys"
    r"|girls|youths?|teenagers|students|undergraduates|mothers|parents|smokers|survivors|veterans"
    r"|residents|nurses|physicians|doctors|clinicians|practitioners|gps|providers|workers|pts"
    r"|employees|athletes|players|caregivers|carers|respondents|recipients|parturients|cases"
    r"|controls|donors|users|diabetics|hypertensives|asthmatics|schizophrenics|preschoolers"
    r"|schoolchildren|pupils|professionals|pharmacists|surgeons|members|seniors|elders)"
)
_NOT_A_MODIFIER = (
    r"(?:of|in|to|for|with|and|or|by|from|per|on|at|the|a|an|were|was|are|is|had|than|that|among"
    r"|after|before|when|while|between|versus|vs|as|all|both|more|fewer|additional|other|percent"
    r"|(?:year|yr|month|week|wk|day|hour|minute|time|group|arm|site|cent(?:er|re)|hospital|point)s"
    r"|year|month|week|day|h|hr|min|mg|g|kg|ml|mm|cm|million|studies|trials|clinics|practices)"
)
_COUNT = re.compile(
    r"(?<![\w.,/<>=±$£€+-])(?P<number>[1-9]\d{0,7}) "
    rf"(?:(?!{_NOT_A_MODIFIER}\b[ ,])(?:type [12]|male and female|[a-z][\w/-]*),? ){{0,5}}?"
    rf"{_PEOPLE}(?![\w'’-])"
    rf"|\b{_PEOPLE}\b[^.;:()=]{{0,60}}[(\[](?:total )?n ?= ?(?P<stated>[1-9]\d{{0,7}})(?![\d%]|\.\d)"
)
_ANY_N = re.compile(r"\bn ?= ?(\d+)")

_NOT_A_COUNT_BEFORE = re.compile(
    r"\b(?:type|grade|stage|phase|class|day|week|month|year|ages?|aged|group|level|covid|than|per"
    r"|least|about|approximately|almost|nearly|over|every|estimated|\d+ (?:to|or|in)) $"
)
_PART_BEFORE = re.compile(
    r"(?:\b(?:only|remaining|other|another|additional|further|first|last|groups? of|arms? of"
    r"|sub(?:set|group|sample) of|\d+ (?:\(\S+\) )?(?:out )?of(?: the)?|excluding|excluded)|\() $"
)
_PART_AFTER = re.compile(
    r" (?:each|per|(?:in|to|from) (?:each|either|both)"
    r"|(?:were |was )?(?:in|to|from) (?:the )?(?:[\w-]+ ){0,3}(?:group|arm)\b)| \(\d[\d.]* ?%\)"
)
_SCREENED = re.compile(r"\b(?:screen(?:ed|ing)|approached|invited|assessed for|contacted|mailed)\b")
_LOST = re.compile(r"\b(?:withdr[ae]w|dropped|lost|died|excluded|discontinued|refused|declined)")
_RANDOMISED = r"(?:randomi[sz]ed|randomly|underwent randomi[sz]ation|allocated|assigned)"
_ENROLLED = (
    r"(?:enrolled|recruited|included|participated|took part|entered|studied|investigated"
    r"|interviewed|surveyed|divided)"
)
_RANDOMISED_AFTER = re.compile(rf"\b(?:were|was|been) (?:\w+ (?:and )?)?{_RANDOMISED}|^ randomi")
_RANDOMISED_BEFORE = re.compile(rf"\b{_RANDOMISED} (?:a total of )?$")
_ENROLLED_AFTER = re.compile(rf"\b{_ENROLLED}\b")
_ENROLLED_BEFORE = re.compile(
    rf"\b(?:{_ENROLLED}|total of|in total,?|in all,?|overall,|altogether,?|involv(?:ed|ing)"
    r"|comprised|(?:sample|cohort|study|trial|series) (?:of|in|with|among|on|consisted of)"
    r"|(?:participants|subjects)(?::| were)|(?:conducted|performed|carried out) (?:in|on|with|among)) $"
)


class _Standing(IntEnum):
    SCREENED = 0
    PART = 1
    MENTIONED = 2
    ENROLLED = 3
    RANDOMISED = 4


class _Count(NamedTuple):
    size: int
    standing: _Standing


def sample_size(sentences: Sequence[str], roles: Sequence[str | None] = ()) -> int | None:
    """
    The number of people randomised, or else enrolled or studied; `None` when unsure.

    # Parameters

    sentences : `Sequence[str]`
        The abstract's sentences.
    roles : `Sequence[Optional[str]]`, optional
        Each sentence's role, spelled out.
    """
    counts = [count for sentence in sentences for count in _counts(_with_digits(sentence))]
    best = max((count.standing for count in counts), default=_Standing.PART)
    sizes = {count.size for count in counts if count.standing == best}
    if best < _Standing.ENROLLED or len(sizes) != 1:
        return None
    return sizes.pop()


def _with_digits(sentence: str) -> str:
    """The sentence in lower case, with every whole number as plain digits."""
    text = sentence.lower().translate(_SPACING)
    text = _THOUSANDS.sub(lambda match: re.sub("[, ]", "", match[0]), text)
    return _IN_WORDS.sub(lambda match: _read_words(match[0]), text)


def _read_words(words: str) -> str:
    thousands = rest = 0
    for word in re.findall(rf"(?:{_WORD})(?!teen|ty)", words):
        if word == "thousand":
            thousands, rest = 1000 * (rest or 1), 0
        elif word == "hundred":
            rest = 100 * (rest or 1)
        elif rest % (10 if _VALUES[word] < 10 else 100) or 10 <= rest % 100 < 20:
            return words  # Two numbers side by side, as in "twelve ten-year-olds".
        else:
            rest += _VALUES[word]
    return str(thousands + rest)


def _counts(sentence: str) -> Iterator[_Count]:
    matches = list(_COUNT.finditer(sentence))
    for index, match in enumerate(matches):
        end = matches[index + 1].start() if index + 1 < len(matches) else len(sentence)
        before = sentence[max(0, match.start() - 60) : match.start()]
        after = sentence[match.end() : end]
        if not _NOT_A_COUNT_BEFORE.search(before):
            yield _Count(int(match["number"] or match["stated"]), _standing(before, after))


def _standing(before: str, after: str) -> _Standing:
    if _PART_BEFORE.search(before) or _PART_AFTER.match(after) or _LOST.search(after):
        return _Standing.PART
    if _SCREENED.search(after) or _SCREENED.search(before):
        return _Standing.SCREENED
    if _RANDOMISED_AFTER.search(after) or _RANDOMISED_BEFORE.search(before):
        return _Standing.RANDOMISED
    if _ENROLLED_AFTER.search(after) or _ENROLLED_BEFORE.search(before):
        return _Standing.ENROLLED
    return _Standing.MENTIONED
