"""Finding authors' headings inside running text."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from pico_allen.text import lexicon
from pico_allen.text.boilerplate import is_boilerplate_heading
from pico_allen.text.headings import HeadingMap

_LONGEST = 80

# Headings that are recognised without a colon. The first group seldom starts an ordinary sentence
# just before a capital letter; the second often does ("Intervention Group", "Design Thinking").
_MAJOR = (
    r"backgrounds?|introduction|objectives?|aims?|purposes?|importance|methods?|methodology"
    r"|materials? and methods?|results?|findings|conclusions?|discussion|interpretation"
    r"|main results|authors['’]? conclusions?|reviewers['’]? conclusions?|search methods"
    r"|search strategy|selection criteria|data collection and analysis|plain language summary"
    r"|main outcomes? (?:and )?measures?|trial registration(?: number)?|author summary"
    r"|electronic supplementary material|supplementary information|abstract|unlabelled"
    r"|(?:systematic review|clinical trials?) registration|study (?:design|objectives?)"
    r"|summary of background data|(?:aim|purpose) of (?:the )?(?:study|review)|recent findings"
    r"|what is (?:already )?known(?: already)?|what this (?:study|paper) adds"
)
_MINOR = (
    r"context|rationale|hypothesis|design|settings?|participants|patients|patient(?=\(s)|subjects|population"
    r"|interventions?|exposures?|outcome measures?|outcomes?|measurements|materials?|limitations?"
    r"|implications|relevance|significance|summary|funding|registration|data sources|analysis"
    r"|study selection|data extraction|data synthesis|research design|principal findings"
    r"|case presentation|case report|level of evidence|clinical relevance|key results"
    r"|eligibility criteria|ethics and dissemination|key ?words"
)
_PHRASE = "|".join(sorted(re.split(r"\|(?![^(]*\))", f"{_MAJOR}|{_MINOR}"), key=len, reverse=True))
_BARE = re.compile(
    rf"((?i:(?:{_PHRASE})(?:(?:,? and |, | ?[/&] ?)(?:{_PHRASE})){{0,4}})(?:\([sS]\))?)"
    r"(?:(?P<mark> ?\.(?:\s+|\Z|[-—](?=[A-Z]))|[ \t]*(?:--|[–—])\s*| - |[ \t]*[\r\n]\s*(?![\sa-z])"
    r"|\s*\Z)|(?P<gap>\s+|-|)(?=(?P<next>[A-Z\d(“\"][\w'’-]{0,30}|(?<=\s)[^\W_]{1,30})))"
)
_HAS_MAJOR = re.compile(rf"\b(?:{_MAJOR})\b", re.IGNORECASE)
_BARE_OPENINGS = frozenset(
    spelling
    for word in [*re.findall(r"(?:^|\||\(\?:)([a-z]{3})", f"{_MAJOR}|{_MINOR}")]
    for spelling in (word.upper(), word.capitalize())
)
_MARKED = re.compile(
    r"(?:\[|【|\*\*|<(?:h\d|b|i|strong)>) ?([^\[\]<>*【】:]{2,80}?)[ :.]*"
    r"(?:\]|】|\*\*|</(?:h\d|b|i|strong)>):?\s*"
)
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ,/&'’()\\-]|\.(?=(?i:gov)|\Z)){2,}")
_BEFORE_STOP = re.compile(r"([A-Z][A-Za-z ,/&'’()-]{2,60}+)\. ")
_BEFORE_CAPITAL = re.compile(
    r"([A-Z](?:[a-z ,/&'’()-]{2,60}[a-z)]|[A-Z ,/&'’()-]{2,60}[A-Z)])) ?"
    r"(?=[A-Z][a-z]|(?<= )A [a-z]|(?<=ration) ?(?:http|www))(?!Group|Arm)"
)
_SPACE = re.compile(r"\s*")
_TWO_CAPITALISED = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]")
_UNPUNCTUATED = re.compile(
    r"(?<=[a-z\d)\]%,;])\s*(?:(?<![A-Z])([A-Z][A-Z ,/&'’()]{4,60})"
    r"|(Methods|Results|Conclusions?|(?:Materials?|Patients) and [Mm]ethods|Objectives?|Setting"
    r"|Participants|Patients|Interventions?|Trial [Rr]egistration|(?:Study [Dd]|D)esign"
    r"|Electronic supplementary material)):\Z"
)
_LINKING_CAPITALS = ("AND", "OR", "OF", "FOR", "TO", "ON", "IN", "WITH", "FROM", "WERE", "WAS")
_PLACEHOLDERS = ("ABSTRACT", "UNLABELLED", "SUMMARY")


class InlineHeading(NamedTuple):
    """A heading's text, where the text after it starts, and whether punctuation set it off."""

    name: str
    body_start: int
    is_punctuated: bool


def heading_at(
    text: str, start: int, end: int, previous: InlineHeading | None = None
) -> InlineHeading | None:
    """
    The heading that opens `text[start:end]`, if any.

    The abstract's `previous` heading tells its style, which settles the doubtful cases.
    """
    heading = None
    if text[start : start + 3] in _BARE_OPENINGS:
        heading = _bare_heading(text, start, end, previous)
    elif (first := text[start : start + 1]) in ("\u200b", "\ufeff"):
        start = skip_space(text, start + 1, end)
        return heading_at(text, start, end, previous) if text[start : start + 1].isalpha() else None
    elif first in "[【*<":
        match = _MARKED.match(text, start, end)
        if match and _is_known(match[1]):
            return InlineHeading(match[1], match.end(), True)
    if heading is None and previous is not None:
        heading = _heading_in_style_of(previous, text, start, end)
    colon = text.find(":", start, min(end, start + _LONGEST))
    if colon > start:
        name = text[start:colon].rstrip()
        after_capitals = previous is not None and previous.name.isupper()
        if _is_known(name) or (heading is None and _is_capital_heading(name, after_capitals)):
            return InlineHeading(name, skip_space(text, colon + 1, end), True)
    return heading


def unpunctuated_heading(text: str, start: int, colon: int) -> int | None:
    """Where a heading that ends at `colon` starts, if the sentence before it has no full stop."""
    match = _UNPUNCTUATED.search(text, max(start, colon - _LONGEST), colon + 1)
    if match is None:
        return None
    position = match.start(match.lastindex or 0)
    while position < colon:
        name = text[position:colon]
        if name[0].isupper() and _is_known(name) and not name.startswith(("AND ", "OR ", "OF ")):
            before = text[max(start, position - 20) : position].split()
            is_open = not before or before[-1] in lexicon.OPENING_WORDS | {"the", "in", "see"}
            is_open = is_open or (not name.isupper() and is_minor(name) and before[-1].istitle())
            return None if is_open or name in ("AIM", "AIMS", "IMPACT") else position
        position = text.find(" ", position, colon) + 1 or colon
    return None


def is_placeholder(heading: str) -> bool:
    """Whether `heading` is like "Abstract", which a real heading may follow at once."""
    return heading.upper() in _PLACEHOLDERS


@lru_cache(maxsize=4096)
def is_minor(heading: str) -> bool:
    """Whether `heading` names a detail of the methods, and so may be a label inside a section."""
    labels = HeadingMap.load("roles").labels_for(heading)
    is_detail = labels is not None and "METHODS" in labels and labels <= {"METHODS", "RESULTS"}
    return is_detail and not re.search("METHOD|RESULT|FINDING", heading.upper())


def opens_results(heading: str) -> bool:
    """Whether the study's results may be under `heading`, and not only a detail of its methods."""
    labels = HeadingMap.load("roles").labels_for(heading) or frozenset()
    return "RESULTS" in labels and (not is_minor(heading) or "SYNTHESIS" in heading.upper())


def is_closing(section: str | None) -> bool:
    """Whether `section` is one that the study's own text usually ends with."""
    labels = HeadingMap.load("roles").labels_for(section)
    if labels is None:
        return section is not None
    return "CONCLUSIONS" in labels


def is_subheading(heading: str, section: str | None) -> bool:
    """Whether `heading` stays within `section`, as "Primary outcome:" does within RESULTS."""
    if section is None or not is_minor(heading):
        return False
    labels = HeadingMap.load("roles").labels_for(section) or frozenset()
    if "METHODS" in labels:
        return section.isupper() and not heading.isupper()
    return "RESULTS" in labels


def skip_space(text: str, start: int, end: int) -> int:
    """The first position from `start` that is not white space, or `end`."""
    match = _SPACE.match(text, start, end)
    return match.end() if match else end


@lru_cache(maxsize=4096)
def _is_known(name: str) -> bool:
    if not _NAME.fullmatch(name):
        return False
    return name in HeadingMap.load("roles") or is_boilerplate_heading(name)


def _is_capital_heading(name: str, after_capitals: bool) -> bool:
    """Whether unknown capitals are a heading, rather than an acronym or the name of a group."""
    if not name.isupper() or not _NAME.fullmatch(name) or name.count("(") != name.count(")"):
        return False
    lengths = [len(word) for word in re.findall(r"[^\W\d_]+", name)]
    if name.startswith(("GROUP", "ARM ")) or max(lengths) < 5:
        return False
    return sum(lengths) >= (6 if after_capitals else 10)


def _bare_heading(
    text: str, start: int, end: int, previous: InlineHeading | None
) -> InlineHeading | None:
    match = _BARE.match(text, start, end)
    if match is None:
        return None
    name = match[1]
    if match["mark"] is not None:
        # "Case report." may be a whole sentence, and "Intervention–control" is one word.
        rest = text[match.end() : min(end, match.end() + 1)]
        is_text = rest.islower() if match["mark"] in ("–", "—") else not rest and not name.isupper()
        if is_text and not _HAS_MAJOR.search(name):
            return None
        return InlineHeading(name, match.end(), True)
    gap, word = match["gap"], match["next"]
    is_major = _HAS_MAJOR.search(name) is not None
    starts_sentence = word.partition("-")[0] in lexicon.STARTERS
    if name.isupper():
        if not gap:
            found = starts_sentence or (is_major and word[1:2].islower())
        elif (
            word in _LINKING_CAPITALS
            or text[match.end() : match.end() + 40].isupper()
            and word.isalpha()
        ):
            found = False
        else:
            found = starts_sentence or not (name.startswith("AIM") or gap == "-")
    elif word[0].islower() or (word in ("With", "Without") and not _is_bare_style(previous)):
        found = False
    elif starts_sentence and (len(word) > 1 or text[match.end() + 1 : match.end() + 2] == " "):
        found = len(word) > 1 or is_major and name != "Method" or _is_bare_style(previous)
    elif not gap and (word.istitle() and word.isalpha() or word.isdigit()):
        found = True
    elif word[0] == "(" or (word[0].isdigit() and gap and not name.lower().endswith(("ts", "ods"))):
        is_count = word[0] != "(" and name in ("Setting", "Settings", "Design")
        found = (is_major or is_count) and _is_bare_style(previous)
    elif _is_bare_style(previous):
        found = is_major or (gap != "-" and word not in ("Group", "Groups", "Arm"))
    elif name in ("Objective", "Method", "Context", "Abstract") and gap:
        found = start == 0 and word.istitle() and not _TWO_CAPITALISED.match(text, match.end())
        found = found or (name == "Abstract" and heading_at(text, match.end(), end) is not None)
    elif name == "Background" and gap:
        found = start == 0 or previous is not None or text.startswith("Abstract ")
    else:
        found = is_major
    return InlineHeading(name, match.end(), False) if found else None


def _heading_in_style_of(
    previous: InlineHeading, text: str, start: int, end: int
) -> InlineHeading | None:
    """Once an abstract has shown that it uses no colons, any known heading counts without one."""
    if previous.is_punctuated:
        has_stop = text[max(previous.body_start - 2, 0) : previous.body_start] == ". "
        match = _BEFORE_STOP.match(text, start, end) if has_stop else None
    else:
        match = _BEFORE_CAPITAL.match(text, start, end)
    if match is None or match[1].isupper() != previous.name.isupper() or not _is_known(match[1]):
        return None
    if match[1].rpartition(" ")[2].upper() in (*_LINKING_CAPITALS, "THE", "THIS"):
        return None
    return InlineHeading(match[1], match.end(), previous.is_punctuated)


def _is_bare_style(previous: InlineHeading | None) -> bool:
    return previous is not None and not previous.is_punctuated
