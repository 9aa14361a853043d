"""Retractions, expressions of concern and errata, however an export words them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pico_allen.record.facts import NOTICE, NOTICES, Fact

# In the order of `NOTICES`: publication types, and relations to other records, as `_key` has them.
_WORDS = (
    "retractedpublication retractedarticle retracted retractionin partialretractionin "
    "retractedandrepublishedin retractionforward partialretractionforward removalin",
    "expressionofconcernin expressionofconcernforward publicationwithexpressionofconcern",
    "erratumin correctionin corrigendumin correctedandrepublishedin correctionforward "
    "erratumpublished",
    "retractionofpublication retractionnotice retraction retractionof partialretraction "
    "partialretractionof",
    "expressionofconcern expressionofconcernfor noticeofconcern",
    "publishederratum erratum correction corrigendum erratumfor erratumnotice",
)
_NOTICES = {
    word: notice for notice, words in zip(NOTICES, _WORDS, strict=True) for word in words.split()
}
_RETRACTED_TITLE = re.compile(
    r"^\W?(?:RETRACTED\b|(?i:retracted(?: article| chapter)?)(?::|\]))|\((?i:retracted article)\b"
)
_IN_NOTE = re.compile(
    r"(?:^|[.;\[] ?|>)((?:Partial r|R)etraction|Erratum|Expression of [Cc]oncern"
    r"|(?:Corrected|Retracted) and republished)(?: appears)? in\b",
    re.MULTILINE,
)
_OUR_NOTE = re.compile(r"\[pico_allen\] Flags: ([^<\n]*)")


def notice_facts(title: str, words: Iterable[str]) -> list[Fact]:
    """The facts that a record's title, and its publication types and relations, give."""
    keys = set(map(_key, words))
    is_notice = keys & {"expressionofconcern", "comment", "editorial"} or "concern" in title.lower()
    if "expressionofconcernfor" in keys and "journalarticle" in keys and not is_notice:
        # Older MEDLINE files have this link on the paper itself.
        keys = keys - {"expressionofconcernfor"} | {"expressionofconcernin"}
    found = set(map(_NOTICES.get, keys))
    if _RETRACTED_TITLE.search(title):
        found.add(NOTICES[0])
    return [Fact(NOTICE, notice, "export") for notice in NOTICES if notice in found]


def relations_in_notes(*notes: str) -> list[str]:
    """The relations that reference managers keep as notes, such as "Erratum in: ..."."""
    text = "\n".join(notes)
    relations = [f"{kind} in" for kind in _IN_NOTE.findall(text)]
    relations += re.findall("(?m)^Retracted Publication$", text)
    return relations + [
        word for line in _OUR_NOTE.findall(text) for word in relations_in_flags(line)
    ]


def relations_in_flags(cell: str) -> list[str]:
    """The relations that give back the notices in our own Flags."""
    flags = cell.strip().split("; ")
    pairs = zip(NOTICES, _WORDS, strict=True)
    return [words.split()[0] for notice, words in pairs if notice in flags]


def _key(word: str) -> str:
    return re.sub("[^a-z]", "", word.lower())
