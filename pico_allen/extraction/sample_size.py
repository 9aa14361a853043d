"""
The number of people in a study, by cautious rules. They label abstracts for the model of `counts`,
which fills the table.

Each count of people is classed by the words around it: randomised, enrolled, merely mentioned, or
something else (screened, one arm, had an event). A size is given only if the best class has one
value and nothing in the abstract speaks against it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from pico_allen.extraction.own_work import own_sentences
from pico_allen.extraction.word_lists import any_of, word_set

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split(), 1)} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
NUMBER_WORDS = frozenset({*_VALUES, "hundred", "thousand"})
_WORD = any_of(NUMBER_WORDS)
_IN_WORDS = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:{_WORD})"
    rf"(?:(?:,? ?-? ?|(?:(?<=hundred)|(?<=thousand))[ -]and[ -])(?:{_WORD}))*\b"
)
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)|(?<![\w.,-])\d{1,3}(?: \d{3})+(?!\d)")
_SPACING = str.maketrans("\u2010\u2011\u2012\u2013\u00a0\u2009\u202f\n", "----    ")

#: What abstracts call the people whom they count.
PEOPLE = word_set(
    "patients inpatients outpatients participants subjects volunteers individuals persons "
    "people adults women men males females children infants neonates newborns babies "
    "adolescents boys girls youth youths teenagers students undergraduates mothers parents "
    "smokers survivors veterans residents nurses physicians doctors clinicians practitioners "
    "gps providers workers pts employees athletes players caregivers carers respondents "
    "recipients parturients cases controls donors users diabetics hypertensives asthmatics "
    "schizophrenics preschoolers schoolchildren pupils professionals pharmacists surgeons "
    "members seniors elders"
)
_PEOPLE = f"(?:in-patients|out-patients|{any_of(PEOPLE)})"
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
    rf"|\b{_PEOPLE}\b[^.;:()=]{{0,60}}[(\[](?:total )?n ?= ?"
    rf"(?P<stated>[1-9]\d{{0,7}})(?![\d%]|\.\d)"
)
# "Of 412 adults screened, 260 were randomised."
_BARE_COUNT = re.compile(
    r"(?:, |of whom )(\d{1,8})(?: %)? (?:(?:were |underwent |have been )?(?:\w+ and )?(random)"
    r"(?!ly (?:sel|cho|sam))|(?:were )?(?:enrolled|included|recruited)|took part|participated)"
)
_ANY_PEOPLE = re.compile(rf"\b{_PEOPLE}")
_ANY_N = re.compile(r"\bn ?= ?(\d{1,8})")

_NOT_A_COUNT_BEFORE = re.compile(
    r"\b(?:type|grade|stage|phase|class|day|week|month|year|ages?|aged|group|level|covid|than|per"
    r"|least|about|approximately|almost|nearly|over|every|estimated|\d+ (?:to|or|in)) $"
)
_ASIDE = re.compile(r" ?\((?!(?:total )?n ?=)[^()]*\)| ?\[(?!(?:total )?n ?=)[^\[\]]*\]")
_STATED_ASIDE = re.compile(
    r"[(\[](?:total )?n ?= ?(\d+)(?:[,;][^\[\]()]*(?:\([^()]*\)[^\[\]()]*)*)?[)\]]"
)
_SHARE = re.compile(r" ?[(\[（]\d[\d.]* ?%[)\]）]")
_ONE_GROUP = re.compile(r"control|matched|intervention|placebo")
_WHOLE_BEFORE = re.compile(r"(?:^|: )(?:of|among|all|the)(?: the)? $")
_YEAR = re.compile(r"\b(?:in|since|during|until|and|to|[a-z]+(?:ary|ber)) (?:19[5-9]|20[0-3])\d ")
_JOINED = re.compile(
    r"\b(?:and|versus|vs\.?|or|as well as|compared (?:with|to))(?: in| from| of)? $"
)
_SEVERAL_STUDIES = re.compile(
    r"\b(?:study|experiment) (?:2|ii)\b|\b(?:in the|a) second (?:study|experiment|trial)\b"
    r"|\b\d+ (?:[a-z-]+,? ){0,3}(?:trials|studies|rcts|articles)\b"
)
_PART_BEFORE = re.compile(
    r"\b(?:only|remaining|other|another|additional|further|first|last|groups of|arms? of"
    r"|sub(?:set|group|sample) of|\d+ (?:out )?of(?: the)?|excluding|excluded"
    r"|all but|each \w+|\d+ and"
    r"|(?:observed|seen|occurred|found|noted|present|achieved|reported|required) (?:in|by)"
    r"|in addition,"
    r"|(?:group|arm)(?: \w)?(?:,|:| consisted of| comprised| included| had)) $"
)
_PART_AFTER = re.compile(
    r" %|\)? (?:or|and|versus|vs\.?) [^()]{1,40}\(n=| (?:each|per|(?:in|to"
    r"|from) (?:each|either|both)"
    r"|(?:were |was )?(?:\w+ )?(?:in|from) (?:the )?(?:[\w-]+ ){0,3}(?:group|arm)\b)"
)
# "The 90 adults randomised to tea", and "women were assigned to tea (n = 45)".
_ONE_ARM_AFTER = re.compile(
    r" (?:randomi[sz]ed|assigned|allocated) to\b(?!.*\b(?:or|either|versus|vs|groups|arms)\b)"
)
_ONE_ARM_WITHIN = re.compile(
    r"\b(?:(?:randomi[sz]ed|assigned|allocated) (?:in)?to|received?|group|arm)\b.*\(n="
)
_NEXT_ARM = re.compile(r"(?:\band|,) \d+ (?:\w+ )?(?:to|were|received)\b|\band $")
_SCREENED = r"(?:screened|approached|invited|assessed for|contacted|mailed|sent)"
_SCREENED_BEFORE = re.compile(rf"\b{_SCREENED}(?: to)? (?:a total of )?$")
_RANDOMISED = r"(?:randomi[sz]ed|randomly (?!select|chosen|sampl)|underwent randomi[sz]ation)"
_RANDOMISED_BEFORE = re.compile(
    r"\b(?:randomi[sz]ed|randomly (?!select|sampl)\w+ed) (?:a total of )?$"
)
_ENROLLED = (
    r"(?:enrolled|recruited|included|participated|took part|entered|studied|investigated"
    r"|interviewed|surveyed|divided|allocated|assigned)"
)
_VERB = re.compile(
    rf"\b(?P<screened>{_SCREENED})\b"
    r"|\b(?P<part>withdr[ae]wn?|dropped|lost|died|excluded|discontinued|refused|declined"
    r"|completed (?:the |both |all )?(?:study|trial|treatment|follow)|experienc\w+|developed)\b"
    rf"|(?P<randomised>(?:\b(?:were|was|been) (?:\w+,? (?:and )?)?|^ ){_RANDOMISED})"
    rf"|\b(?P<enrolled>{_ENROLLED})\b"
)
_ENROLLED_BEFORE = re.compile(
    rf"\b(?:{_ENROLLED}|total of|in total,?|in all,?|overall,|altogether,?|involv(?:ed|ing)"
    r"|comprised|(?:sample|cohort|study|trial|series) (?:of|in|with|among|on|consisted of)"
    r"|(?:participants|subjects)(?::| were)|(?:conducted|performed"
    r"|carried out) (?:in|on|with|among)) $"
)


class _Standing(IntEnum):
    SCREENED = 0
    PART = 1
    APART = 2
    MENTIONED = 3
    ENROLLED = 4
    RANDOMISED = 5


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
    own = [(_with_digits(text), role) for text, role in own_sentences(sentences, roles)]
    counts = [
        count for text, role in own if _ANY_PEOPLE.search(text) for count in _counts(text, role)
    ]
    best = max((count.standing for count in counts), default=_Standing.PART)
    whole = " ".join(text for text, _ in own)
    if best < _Standing.MENTIONED or _SEVERAL_STUDIES.search(whole):
        return None
    size, *rivals = {count.size for count in counts if count.standing == best}
    others = {count.size for count in counts if count.standing != _Standing.SCREENED}
    others |= {int(number) for number in _ANY_N.findall(whole)}
    if best == _Standing.MENTIONED:
        others |= {count.size for count in counts}
    if best == _Standing.RANDOMISED:
        # More may have been enrolled than were randomised, but not twice as many: that is an arm.
        is_sure = max(others) < 1.8 * size
    else:
        # People counted apart from these, such as controls, would have to be added to them.
        apart = [count.size for count in counts if count.standing == _Standing.APART]
        is_sure = max(others) == size and (not apart or max(apart) < sum(apart) == size)
    return size if is_sure and not rivals and size > 1 else None


def _with_digits(sentence: str) -> str:
    """The sentence in lower case, with every whole number as plain digits."""
    text = sentence.lower().translate(_SPACING)
    text = _THOUSANDS.sub(lambda match: re.sub("[, ]", "", match[0]), text)
    return _IN_WORDS.sub(lambda match: read_words(match[0]), text)


def read_words(words: str) -> str:
    """A number in words as digits, or else the words as they came."""
    thousands = rest = 0
    for word in re.findall(_WORD, words):
        if word == "thousand":
            thousands, rest = 1000 * (rest or 1), 0
        elif word == "hundred":
            rest = 100 * (rest or 1)
        elif rest % (10 if _VALUES[word] < 10 else 100) or 10 <= rest % 100 < 20:
            return words  # Two numbers side by side, as in "twelve ten-year-olds".
        else:
            rest += _VALUES[word]
    return str(thousands + rest)


def _counts(sentence: str, role: str) -> Iterator[_Count]:
    """The sentence's counts of people. Those in brackets only break another count down."""
    sentence = _STATED_ASIDE.sub(r"(n=\1)", sentence)
    for aside in _ASIDE.findall(sentence):
        yield from (_Count(_size(match), _Standing.PART) for match in _find_counts(aside))
    sentence = _ASIDE.sub("", _SHARE.sub(" %", sentence))
    matches = _find_counts(sentence)
    if len(matches) > 2 and _size(matches[0]) == _size(matches[1]) + _size(matches[2]):
        del matches[1:3]  # "40 adults, 22 men and 18 women, were ..."
    for bare in _BARE_COUNT.finditer(sentence, matches[0].end()) if matches else ():
        standing = _Standing.RANDOMISED if bare[2] else _Standing.ENROLLED
        yield _Count(
            int(bare[1]), _Standing.PART if _NEXT_ARM.search(sentence, bare.end()) else standing
        )
        sentence = sentence[: bare.start()].ljust(bare.end()) + sentence[bare.end() :]
    for index, match in enumerate(matches):
        start = matches[index - 1].end() if index else 0
        end = matches[index + 1].start() if index + 1 < len(matches) else len(sentence)
        before, after = sentence[start : match.start()], sentence[match.end() : end]
        in_a_list = (index and _JOINED.search(before)) or (
            index + 1 < len(matches) and _JOINED.search(after) and " were " not in after
        )
        before = sentence[max(0, match.start() - 60) : match.start()]
        standing = _Standing.SCREENED if "screened" in match[0] else _standing(before, after)
        if _ONE_ARM_AFTER.match(after) or _ONE_ARM_WITHIN.search(match[0]):
            standing = _Standing.PART
        if standing == _Standing.MENTIONED and role.startswith(("result", "finding")):
            is_whole = _WHOLE_BEFORE.search(before)
            standing = standing if is_whole else _Standing.PART
        if standing > _Standing.PART and (in_a_list or _ONE_GROUP.search(match[0])):
            standing = _Standing.APART
        elif in_a_list:
            standing = _Standing.PART
        yield _Count(_size(match), standing)


def _find_counts(text: str) -> list[re.Match[str]]:
    return [
        match
        for match in _COUNT.finditer(text)
        if not _NOT_A_COUNT_BEFORE.search(text[max(0, match.start() - 20) : match.start()])
        and not _YEAR.search(text, max(0, match.start() - 10), match.start() + 5)
    ]


def _size(match: re.Match[str]) -> int:
    return int(match["number"] or match["stated"])


def _standing(before: str, after: str) -> _Standing:
    if _SCREENED_BEFORE.search(before):
        return _Standing.SCREENED
    if _PART_BEFORE.search(before) or _PART_AFTER.match(after):
        return _Standing.PART
    # The first verb after the count says what happened to these people.
    verb = _VERB.search(after)
    if verb and verb.lastgroup == "screened":
        return _Standing.SCREENED
    if verb and verb.lastgroup == "part":
        return _Standing.PART
    if _RANDOMISED_BEFORE.search(before) or (verb and verb.lastgroup == "randomised"):
        return _Standing.PART if _NEXT_ARM.search(after) else _Standing.RANDOMISED
    if _ENROLLED_BEFORE.search(before) or (verb and verb.lastgroup == "enrolled"):
        return _Standing.ENROLLED
    return _Standing.MENTIONED
