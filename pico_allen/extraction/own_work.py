"""Tell the sentences about an abstract's own study from those about earlier or future ones."""

from __future__ import annotations

import re
from collections.abc import Sequence

_DASHES = re.compile("[-\u2010-\u2013\u00a0\u2009\n]")
_OTHERS_WORK = re.compile(
    r"\b(?:(?:previous|prior(?! to)|earlier|recent|future|further|larger|another|planned)"
    r"(?: [\w,]+){0,4} (?:trials?|stud(?:y|ies)|reviews?|meta ?analys[ie]s|research|rcts?)\b"
    r"|(?:is|are) (?:\w+ )?(?:needed|warranted|required|lacking|underway|planned)"
    r"|ha(?:s|ve) (?:\w+ )?(?:shown|demonstrated|suggested|found|reported|indicated)"
    r"|ha(?:s|ve) (?:not|never) (?:yet )?been|should be|there (?:is|are|has|have) (?:been )?no)\b"
)
_OWN_WORK = re.compile(r"\b(?:we|our|this|the (?:present|current)|the authors)\b")
# `_OTHERS_WORK` is slow, and can match only a sentence that has one of these words.
_OTHERS_WORDS = frozenset(
    {"previous", "prior", "earlier", "recent", "future", "further", "larger", "another", "planned"}
    | {"needed", "warranted", "required", "lacking", "underway", "has", "have", "should", "there"}
)
_OWN_WORDS = frozenset({"we", "our", "this", "present", "current", "authors"})
_WORD = re.compile("[a-z]+")
_ABOUT_OTHERS = ("background", "introduction", "conclusion")


def plain(text: str) -> str:
    """`text` in lower case, with spaces for hyphens."""
    return _DASHES.sub(" ", text.lower())


def is_own(text: str, role: str, words: Sequence[str] | None = None) -> bool:
    """
    Whether a `plain` sentence, whose role is in lower case, is about this study.

    Background and conclusions count only where they say "we" or "this". A caller that has the
    sentence's `words` already can pass them.
    """
    words = _WORD.findall(text) if words is None else words
    if role.startswith(_ABOUT_OTHERS) and (
        _OWN_WORDS.isdisjoint(words) or not _OWN_WORK.search(text)
    ):
        return False
    return _OTHERS_WORDS.isdisjoint(words) or not _OTHERS_WORK.search(text)


def own_sentences(sentences: Sequence[str], roles: Sequence[str | None]) -> list[tuple[str, str]]:
    """The sentences about this study, each with its role in lower case, or `""` if it has none."""
    names = [(role or "").lower() for role in roles or [None] * len(sentences)]
    return [pair for pair in zip(sentences, names, strict=False) if is_own(plain(pair[0]), pair[1])]
