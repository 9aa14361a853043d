"""Mend a phrase that a model broke off inside a noun phrase, as at "duration of sensory"."""

from __future__ import annotations

import re

from pico_allen.extraction.tidying import JOINING
from pico_allen.extraction.word_lists import word_set

#: A word that cannot end a name by itself.
ADJECTIVE = re.compile(
    r"(?!(?:survival|withdrawal|removal|interval|arousal|memory|history|hospital|clinic|trial"
    r"|referral|reversal|recovery|injury|delivery|surgery|artery|category|inventory|diary)\b)"
    r"[a-z-]+(?:al|ic|ous|ive|ary|ory|lar)|mild|moderate|severe|acute|middle|single|high|low"
)
# What follows a noun phrase, apart from words that their endings give away.
_NO_NOUN = JOINING | word_set(
    "after before during among within into over under when while via through throughout between "
    "across against upon until without about above below since despite because although whereas "
    "where whether if so not nor no also only alone once twice more less most lower higher greater "
    "better worse longer shorter prior due such either neither each all any other like similar "
    "together respectively post pre up out off then there here it they we these those this will "
    "would can could may might should do did does fell rose grew became underwent took gave led "
    "met had came went got given taken seen shown found made done reduce improve increase decrease "
    "prevent affect enhance provide appear seem remain occur group arm compare vs one two three "
    "four five six first second overall however alongside plus equivalent superior inferior "
    "except every apart include indicate exhibit warrant eligible further relative"
)
_AFTER_A_NAME = JOINING - {"of"}
_ADDS_NOTHING = word_set("treatment use intervention administration trial study data change")
_NEXT = re.compile(r" ([a-z]{3,}(?:-[a-z]+)*)(?![\w'/-])")
_MOST_WORDS = 2
_UNIT_OF_TIME = re.compile(r"(?:hour|day|week|month|year)s?\b")
_AMOUNT = re.compile(r"\b(?:[0-9][0-9.]*|one|two|three|four|five|six|twelve) $")


def started(text: str, start: int, end: int) -> int:
    """Where a phrase should start that has the tail of a possessive, a quotation or a time."""
    if text.startswith("'s ", max(start - 1, 0)):
        return min(start + 2, end)
    if text[start - 1 : start] in ('"', "“") and any(mark in text[start:end] for mark in '"”'):
        return start - 1
    amount = _UNIT_OF_TIME.match(text, start) and _AMOUNT.search(text, max(start - 8, 0), start)
    return amount.start() if amount else start


def finished(text: str, end: int) -> int:
    """Where the noun phrase ends that lower-case `text` is in at `end`."""
    if text[text.rfind(" ", 0, end) + 1 : end] in _AFTER_A_NAME:
        return end
    if text[end - 1].isdigit() and (unit := _UNIT_OF_TIME.match(text, end + 1)):
        return unit.end()
    for _ in range(_MOST_WORDS):
        following = _NEXT.match(text, end)
        if not following or (word := following[1]) in _NO_NOUN or not text[end - 1].isalpha():
            break
        if word.endswith(("ed", "ly", "ing")) or text.endswith("induced", 0, end):
            break
        # A final s may as well be a verb's, but no verb follows an adjective.
        is_doubtful = word.endswith("s") or word in _ADDS_NOTHING
        if is_doubtful and not ADJECTIVE.fullmatch(text, text.rfind(" ", 0, end) + 1, end):
            break
        end = following.end()
    return end
