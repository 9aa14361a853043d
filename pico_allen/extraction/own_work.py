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
_ABOUT_OTHERS = ("background", "introduction", "conclusion")


def plain(text: str) -> str:
    """`text` in lower case, with spaces for hyphens."""
    return _DASHES.sub(" ", text.lower())


def own_sentences(sentences: Sequence[str], roles: Sequence[str | None]) -> list[tuple[str, str]]:
    """
    The sentences about this study, each with its role in lower case, or `""` if it has none.

    Background and conclusions count only where they say "we" or "this".
    """
    found = []
    for sentence, role in zip(sentences, roles or [None] * len(sentences), strict=False):
        text, role = plain(sentence), (role or "").lower()
        if (not role.startswith(_ABOUT_OTHERS) or _OWN_WORK.search(text)) and not (
            _OTHERS_WORK.search(text)
        ):
            found.append((sentence, role))
    return found
