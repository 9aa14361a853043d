"""An author's name in the one form that reference managers take apart rightly."""

from __future__ import annotations

import re

_GROUP = re.compile(
    r"\b(?:group|investigators|consortium|committee|society|association|network|collaborat\w+|team"
    r"|trial\w*|study|university|institute|organi[sz]ation|cent(?:er|re)s?|council|panel|college"
    r"|agency|department|ministry|foundation|program\w*|project|task force|of|for|and)\b|[0-9]{2}",
    re.IGNORECASE,
)
_INITIALS = re.compile(r"(?:[^\W\d_][.\s‐-]*){1,4}")
_SUFFIXES = ("Jr", "Jr.", "Sr", "Sr.", "2nd", "3rd", "II", "III")


def surname_first(name: str) -> str:
    """`"Surname, Given"`. A group's name ends in a comma, without which EndNote would invert it."""
    name = re.sub(r" \([0-9]+\)$", "", name)  # Scopus adds its own number.
    if "," in name:
        return name
    words = name.split()
    if _GROUP.search(name) or len(words) > 6:
        return f"{name},"
    suffix = [words.pop()] if len(words) > 2 and words[-1] in _SUFFIXES else []
    if len(words) < 2:
        return name
    start = len(words)
    while start > 1 and _is_initials(words[start - 1]):
        start -= 1
    if start < len(words) and not (name.isupper() and len(words[-1].replace(".", "")) > 3):
        return ", ".join([" ".join(words[:start]), " ".join(words[start:]), *suffix])
    # As in BibTeX, the surname starts at the first particle, such as "van".
    start = next((i for i in range(1, len(words)) if words[i].islower()), len(words) - 1)
    return ", ".join([" ".join(words[start:]), " ".join(words[:start]), *suffix])


def _is_initials(word: str) -> bool:
    return word.isupper() and bool(_INITIALS.fullmatch(word))
