"""Tell text that is not English, which the models would label without meaning."""

from __future__ import annotations

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    """the of and with were was for that this from by are we been which between after than not or
    have has these their its but who during among using at be it may can"""
)
# Common words of other languages in Latin script that English abstracts hardly use.
_FOREIGN = _words(
    """de la el los las del en que por con para una un se fue fueron entre como sobre es
    le les des du une est dans pour sur avec aux été sont ont chez qui nous au ce cette
    der die das und den dem von mit bei ist eine einer ein wurde wurden nach zur zu auf für sich
    nicht werden im wir il di che della delle dei degli nel nella sono stati gli
    da dos em com foi foram uma não os ao na pela het een van voor bij werd zijn niet met op
    och att som för är av på med det til og af blev ikke ble ja oli että
    się jest nie oraz przez od ze ve je jsou pro byl bylo sa su za kod
    bir ile için bu olarak olan ve az és egy hogy volt dan yang dengan pada untuk dari ini
    și în cu din este và của các có là được trong"""
)
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u2e80-\ud7ff]")
_SAMPLE_SIZE = 1500


def looks_english(text: str) -> bool:
    """
    `False` if the first 1,500 characters of `text` are clearly in another language.

    Text that is too short or too technical to tell gets the benefit of the doubt.
    """
    sample = text[:_SAMPLE_SIZE]
    if sample.isupper():
        sample = sample.lower()
    words = _WORD.findall(sample)
    english = sum(word in _ENGLISH for word in words) + sample.count("The ")
    if not sample.isascii():
        other_script = len(_OTHER_SCRIPT.findall(sample))
        if other_script >= 4 and other_script > 0.3 * sum(map(len, words)):
            return False
    if english >= 0.12 * len(words):
        return True
    # Lower case only, since "DE", "LA" and "Van" are abbreviations and names.
    foreign = [word for word in words if word in _FOREIGN]
    if len(foreign) > max(2, 1.5 * english) and len(set(foreign)) > 1:
        return False
    accented = sum(not word.isascii() and word.islower() and len(word) > 3 for word in words)
    return english > 0 or (len(words) < 40 and (accented < 3 or 5 * accented < len(words)))


def is_plainly_english(text: str) -> bool:
    """A quick test that no part of `text` is in another language. Most abstracts pass it."""
    letters = (
        0 if text.isascii() else len(re.findall("[À-ÖØ-öø-ž\u0370-\u1fff\u2e80-\ud7ff]", text))
    )
    return letters + sum(map(_FOREIGN.__contains__, text.split())) < 3


def language_marks(text: str) -> tuple[int, int]:
    """How many of the words in `text` show it to be English, and how many show it not to be."""
    words = _WORD.findall(text)
    english = sum(map(_ENGLISH.__contains__, words)) + text.count("The ") + text.count("We ")
    openings = map(str.lower, re.findall(r"(?:^ ?|[.:] )([A-Z][a-z]+) [a-zà-ÿ]", text))
    foreign = sum(map(_FOREIGN.__contains__, [*words, *openings]))
    if not text.isascii():
        # One Greek letter is a symbol.
        foreign += sum(len(run) // 4 for run in re.findall(f"{_OTHER_SCRIPT.pattern}{{4,}}", text))
        foreign += sum(bool(re.search("[À-ÖØ-öø-ž]", word)) for word in words if word.islower())
    return english, foreign
