"""Whether two records agree in each detail: `True`, `False`, or `None` if that cannot be told."""

from __future__ import annotations

import re
from enum import IntEnum

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from pico_allen.pipeline.traits import Traits

_SMALL_WORDS = frozenset("a an and the of on to for in with by at its s de la et der und".split())  # noqa: SIM905
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_SPELT = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERALS = {word: str(n) for words in (_ROMAN, _SPELT) for n, word in enumerate(words, 1)}
# A title that adds one of these to another's is about that paper, and is not that paper.
_ABOUT = re.compile(
    "errat(?:um|a)|corrigend(?:um|a)|corrections?|retraction|concern|addendum|comments?"
    "|commentary|repl(?:y|ies)|response|re|letter|editorial|discussion|reprint"
)
_NUMBER = re.compile("[0-9]+")
_BRITISH = re.compile(r"[ao](?=e)|(?<=o)u(?=r)|(?<=[iy])[sz](?=[aei])")


class Titles(IntEnum):
    """How two titles compare, from the least alike to the most."""

    #: One is an erratum, a comment or a reply to the other, or they are two numbered parts.
    COMPANIONS = 0
    DIFFERENT = 1
    UNKNOWN = 2
    #: Mostly the same, but for a word such as "men" for "women".
    REWORDED = 3
    #: One has more words before or after those of the other.
    EXTENDED = 4
    #: The same but for spelling and slips.
    SAME = 5


def titles(ours: str, theirs: str) -> Titles:
    """Compare two titles word by word, since one word may be all that parts two studies."""
    if not (ours and theirs):
        return Titles.UNKNOWN
    if ours.replace(" ", "") == theirs.replace(" ", ""):
        return Titles.SAME
    if fuzz.token_set_ratio(ours, theirs, score_cutoff=70) == 0:
        return Titles.DIFFERENT
    first, second = _title_words(ours), _title_words(theirs)
    only_ours, only_theirs = _unmatched(first, second), _unmatched(second, first)
    if any(map(_ABOUT.fullmatch, only_ours)) != any(map(_ABOUT.fullmatch, only_theirs)):
        return Titles.COMPANIONS
    if only_ours and only_theirs:
        numbered = all(any(map(_is_numeral, words)) for words in (only_ours, only_theirs))
        return Titles.COMPANIONS if numbered else Titles.REWORDED
    if extra := only_ours or only_theirs:
        longer = first if only_ours else second
        shared = [place for place, word in enumerate(longer) if word not in extra]
        # A subtitle may be left off, but "in mice" is not "in diabetic mice".
        inside = longer[shared[0] : shared[-1]] if shared else longer
        within = "part" in extra or any(word in extra for word in inside)
        return Titles.REWORDED if within else Titles.EXTENDED
    numerals = [[word for word in words if _is_numeral(word)] for words in (first, second)]
    if numerals[0] != numerals[1] and len(numerals[0]) == len(numerals[1]):
        return Titles.COMPANIONS
    return Titles.SAME if fuzz.ratio("".join(first), "".join(second)) >= 90 else Titles.REWORDED


def _title_words(title: str) -> list[str]:
    words = title.split()
    return [
        _NUMERALS.get(word, word)
        for before, word in zip(["", *words], words, strict=False)
        if word not in _SMALL_WORDS or (word == "a" and before in ("part", "vitamin", "hepatitis"))
    ]


def _is_numeral(word: str) -> bool:
    return word.isdigit() or len(word) == 1


def _unmatched(words: list[str], others: list[str]) -> list[str]:
    """The `words` that are not among `others`, even if misspelt, run together or split."""
    present = set(others) | {a + b for a, b in zip(others, others[1:], strict=False)}
    split = {w for a, b in zip(words, words[1:], strict=False) if a + b in present for w in (a, b)}
    missing = [word for word in words if word not in present and word not in split]
    spare = [word for word in others if word not in words]
    return [word for word in missing if not any(_is_slip(word, other) for other in spare)]


def _is_slip(word: str, other: str) -> bool:
    if _is_numeral(word) or _is_numeral(other):
        return False
    word, other = (_BRITISH.sub("", each).removesuffix("s") for each in (word, other))
    if word == other:
        return True
    # A letter changed or put in front makes another word: abduction, adduction; typical, atypical.
    slipped = len(word) != len(other) or sorted(word) == sorted(other)
    long = min(len(word), len(other)) >= 6
    return long and slipped and word[0] == other[0] and OSA.distance(word, other) == 1


def authors(ours: str, theirs: str) -> bool | None:
    """Lists agree if they start alike and the longer has most of the shorter's names."""
    if not (ours and theirs):
        return None
    if ours == theirs:
        return True
    fewer, more = sorted((ours.split(), theirs.split()), key=len)
    found = [_among(name, more) for name in fewer]
    if not any(found):
        return False
    same_first = _among(fewer[0], more[:3]) or _among(more[0], fewer[:3])
    if same_first and 2 * sum(found) > len(found) or (len(found) > 2 and all(found)):
        return True
    return None if same_first or 2 * sum(found) > len(found) else False


def _among(name: str, names: list[str]) -> bool:
    # Li and Liu are different people, whereas Muller and Mueller are one.
    return name in names or (
        len(name) > 4
        and name.isalpha()
        and process.extractOne(name, names, scorer=fuzz.ratio, score_cutoff=82) is not None
    )


def journals(ours: str, theirs: str) -> bool | None:
    """Names agree if one abbreviates the other, or the start of it."""
    if not (ours and theirs):
        return None
    if ours == theirs:
        return True
    first, second = ([w for w in name.split() if w not in _SMALL_WORDS] for name in (ours, theirs))
    if not (first and second):
        return None
    if all(_abbreviates(a, b) or _abbreviates(b, a) for a, b in zip(first, second, strict=False)):
        return True
    if any(
        "".join(w[0] for w in a).startswith(b[0])
        for a, b in ((first, second), (second, first))
        if len(b[0]) > 2
    ):
        return True
    return fuzz.token_set_ratio(ours, theirs) >= 90


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def pages(ours: Traits, theirs: Traits) -> bool | None:
    """Pages agree if they start or end alike, and conflict only if they do not overlap."""
    if not (ours.first_page and theirs.first_page):
        ends = sorted((str(ours.last_page), str(theirs.last_page)), key=len)
        return "0" not in ends and ends[1].endswith(ends[0]) or None
    if ours.dated_pages or theirs.dated_pages:
        numbers = {ours.first_page, ours.last_page} & {theirs.first_page, theirs.last_page}
        return bool(numbers - {0}) or None
    if ours.first_page == theirs.first_page or ours.last_page == theirs.last_page > 0:
        return True
    earlier, later = sorted((ours, theirs), key=lambda each: each.first_page)
    # An online journal's papers all start at page 1, and are also cited by an article number.
    online = earlier.first_page == 1 < earlier.last_page and later.last_page in (
        0,
        later.first_page,
    )
    return None if online or later.first_page <= earlier.last_page else False


def abstracts(ours: str, theirs: str) -> bool | None:
    """Openings agree whatever headings they have, unless their words or numbers differ."""
    if not (ours and theirs):
        return None
    if fuzz.ratio(ours, theirs) >= 85:
        first, second = ({*_NUMBER.findall(text)} for text in (ours, theirs))
        return first <= second or second <= first
    return False if fuzz.token_set_ratio(ours, theirs) < 75 else None


def values(ours: object, theirs: object) -> bool | None:
    """Details that have one way of being written."""
    return ours == theirs if ours and theirs else None
