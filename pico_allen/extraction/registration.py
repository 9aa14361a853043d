"""The numbers under which a study is registered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.extraction.prose import Prose
from pico_allen.record.facts import REGISTRATION, Fact

_GAP = r"[ :#-]{0,3}"
# WHO's primary registries, with ClinicalTrials.gov, Japan's, and those for reviews.
_NUMBER = re.compile(
    rf"(?<![a-z])(?:(?P<prefix>nct|isrctn|actrn|drks|umin|kct|pactr|tctr|crd|ntr|inplasy|rpcec)"
    rf"(?:{_GAP}(?:no\.|number|id){_GAP}|{_GAP})(?P<digits>[0-9]{{3,16}})"
    r"|chictr[ -]?(?:[a-z]{3,4}[ -]{0,2})?[0-9]{8,10}|irct ?[0-9]{10,16}n[0-9]{1,3}"
    r"|(?:sl)?ctri?/[0-9]{4}/(?:[0-9]{2,3}/)?[0-9]{3,6}|jrcts?[0-9]{9,10}|japiccti-[0-9]{6}"
    r"|rbr-[0-9a-z]{6,8}|nl-omon[0-9]{5}|u1111-[0-9]{4}-[0-9]{4}|eupas[0-9]{4,10}"
    r"|(?P<european>(?<![0-9-])20[0-9]{2}-[05][0-9]{5}-[0-9]{2}(?:-[0-9]{2})?))(?![0-9])"
)
_LENGTHS = {"nct": (8,), "isrctn": (8,), "drks": (8,), "umin": (9,), "kct": (7,), "crd": (11, 12)}
_MAY_HAVE_ONE = re.compile("[0-9][0-9][0-9][0-9]")
_SPELLINGS = {"CHICTR": "ChiCTR", "JRCTS": "jRCTs", "JRCT": "jRCT", "JAPICCTI": "JapicCTI"}
_LETTERS = re.compile("[A-Z]*")
_OF_REGISTRATION = re.compile(r"regist|trials?\.gov|identifier|funded|eudra|number")


def registrations(prose: Prose) -> Iterator[Fact]:
    """Each number once, as its registry writes it. Those of earlier studies are left out."""
    seen = set()
    for line in prose.lines:
        if not (_MAY_HAVE_ONE.search(line.lower) or " ntr" in line.lower or "rbr-" in line.lower):
            continue
        for match in _NUMBER.finditer(line.lower):
            is_cited = not line.is_own and not line.role.startswith("conclusion")
            if is_cited and line is not prose.lines[-1] and not _OF_REGISTRATION.search(line.lower):
                continue
            if (value := _spelled(match, line.text)) and value not in seen:
                seen.add(value)
                yield line.fact(REGISTRATION, value, match.span())


def _spelled(match: re.Match[str], text: str) -> str | None:
    if prefix := match["prefix"]:
        is_whole = len(match["digits"]) in _LENGTHS.get(prefix, range(3, 17))
        return prefix.upper() + match["digits"] if is_whole else None
    if number := match["european"]:
        return f"EudraCT {number}" if number[5] == "0" else f"EU CT {number}"
    if match[0].startswith("rbr"):
        return text[match.start() : match.end()]
    value = match[0].upper().replace(" ", "")
    return _LETTERS.sub(lambda letters: _SPELLINGS.get(letters[0], letters[0]), value, count=1)
