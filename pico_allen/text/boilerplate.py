"""Copyright, funding and registration lines: text in an abstract that is not about the study."""

from __future__ import annotations

import re
from functools import lru_cache

from pico_allen.text.boundaries import has_verb

_REACH = 500

_COPYRIGHT = re.compile(
    r"""[(\[]?(?:
        [©Ⓒⓒ] | &copy; | \([Cc]\)\ ?(?:19|20)\d\d(?!\ [a-z])
      | (?:Crown\ )?(?:Copyright|COPYRIGHT):?\ ?
        (?:[©Ⓒⓒ]|&copy;|\([Cc]\)|(?:19|20)\d\d|The\ Author|[A-Z][^.]{0,60}(?:19|20)\d\d\b
          |of\ .{1,150}\ is\ the\ property|applies\ to\ all)
      | (?:\S\ )?(?:19|20)\d\d,?\ (?:Elsevier|Wiley|John\ Wiley|Springer|Published\ by)\b
      | All\ [Rr]ights\ [Rr]eserved | This\ article\ is\ protected\ by\ copyright
      | Published\ (?:(?:19|20)\d\d\.|by\ (?:the\ )?[A-Z](?![^.]*,\ (?:the|this|it|we)\ [a-z]))
      | Psyc(?:INFO|Info)\ Database\ Record
      | This\ (?:is\ an\ [Oo]pen[ -][Aa]ccess\ article|article\ is\ a\ U\.?S\.?\ Government\ work)
    )""",
    re.VERBOSE,
)
_COPYRIGHT_WORDS = re.compile(
    r"©|rights reserved|published by|on behalf of|permissions?\b.{0,30}(?:@|mail|BMJ)|\bre-?use\b"
    r"|creative commons|public domain|licensee|exclusive licen[cs]e|under (?:a |the )?CC|hosting by"
    r"|see rights|users (?:may|should)|may be abridged|no warranty|copyright|commercial use",
    re.IGNORECASE,
)
_IDENTIFIER = (
    r"(?:NCT|ISRCTN|ACTRN|ChiCTR|DRKS|UMIN|NTR|CRD|IRCT|PACTR|KCT|TCTR|jRCT|RBR|CTRI|EUCTR|INPLASY)"
    r"[-/ A-Za-z]{0,8}\d{3}"
)
_REGISTRY = (
    r"(?:(?i:clinical ?trials?\.gov|prospero|eudract|current controlled trials)|ISRCTN|ANZCTR"
    r"|(?:[A-Z][A-Za-z]+ (?:and |of )?){0,6}(?:Trials?|Research) (?:Regist(?:ry|er)|Network))"
)
_STUDY = (
    r"(?:This|The|Our|Both|These) (?:[\w-]++ ){0,3}?"
    r"(?:stud(?:y|ies)|trials?|review|protocol|work|research|project|(?:meta-)?analysis)"
)
_SPONSOR = (
    r"(?:in part |partly |partially )?(?:by|through) (?:an? |the )?(?:[A-Z]|(?:\w+ ){0,2}grants?\b)"
)
_WAS = r"(?:is|was|are|were|has been|have been) (?:\w+ly )?"
_REGISTERED = (
    r"(?:pre-?)?registered (?:\w+ly )?(?:(?:with|at|in|on|under|as)\b|\()"
    r"(?!.* and (?:was |were )?(?:enrolled|included|randomi[sz]ed|recruited|conducted))"
)
# A main clause after the phrase makes a real sentence: "Funded by Example, the scheme grew."
_NO_MAIN_CLAUSE = r"(?!.*, (?:we|this|it|our|the [a-z]))"
_NOTICE = re.compile(
    "|".join(
        [
            rf"[(\[](?:Funded|Supported|Sponsored) {_SPONSOR}",
            rf"(?:Funded|Supported|Sponsored) {_SPONSOR}{_NO_MAIN_CLAUSE}",
            rf"[(\[]?{_STUDY} (?:received no (?:\w+ )?(?:funding|grant)|{_WAS}(?:{_REGISTERED}"
            rf"|(?:funded|supported|sponsored) {_SPONSOR}(?!.* and (?:was |were )?[a-z]+ed\b)))",
            rf"It {_WAS}{_REGISTERED}(?=.*\d{{4}})",
            r"(?:Funding|Financial support) (?:for this \w+ )?was (?:provided|received) "
            r"(?:by|from) (?:the )?[A-Z]",
            r"No (?:external )?funding was received",
            r"(?:(?:Retro|Pro)spectively r|R)egistered(?:\.?\Z| (?:\w+ly )?(?:on |at |with |in )?"
            rf"(?:the )?(?:\d{{1,2}}(?:st|nd|rd|th)? [A-Z]|[A-Z][a-z]+ \d|{_REGISTRY}))"
            rf"{_NO_MAIN_CLAUSE}",
            r"[(\[]?(?:ABSTRACT (?:TRUNCATED|FROM AUTHOR)|No [Aa]bstract (?:is )?[Aa]vailable)",
            r"The online version (?:of this article|contains)",
            r"[(\[]?(?:https?://|www\.)\S+$",
        ]
    ),
    re.DOTALL,
)
# These are notices only if they are a bare reference: a sentence with a verb says something.
_REFERENCE = re.compile(
    rf"[(\[]?(?:{_IDENTIFIER}|{_REGISTRY}.{{0,60}}?\d{{3}}|Unique [Ii]dentifiers?:|URL:"
    r"|Copyright [A-Z]"
    r"|(?i:(?:clinical )?(?:trials?|study) regist(?:ration|ry)"
    r"|registration (?:number|no|id))\b.*\d{3})",
    re.DOTALL,
)
_BRACKETED_REFERENCE = re.compile(
    rf"[(\[].*(?:{_IDENTIFIER}|[Cc]linical[Tt]rials\.gov)[^()\[\]]*[)\].\s]+", re.DOTALL
)
_ADMINISTRATION = re.compile(
    r"regist|fund|sponsor|grant|support|conflict|interest|author|online|available|http|approv"
    r"|consultan|employee|honorari|fees|declar|disclos|first (?:patient|participant)|\b20\d\d\b",
    re.IGNORECASE,
)

_HEADING = re.compile(
    r"""(?:[\w.'’/-]+,?\ ){0,4}?(?:
        REGISTRATIONS?|FUNDING|SPONSORSHIP|CLINICAL\ ?TRIALS?\.GOV|PROSPERO|ISRCTN|EUDRACT
      | TRIALS?\ (?:REGIST(?:RY|ER)|NUMBER|IDENTIFIER|ID|CODE)|REGISTERED\ REPORT\ IDENTIFIER
      | FINANCIAL\ (?:SUPPORT|DISCLOSURE)|GRANT\ SUPPORT|SUPPLEMENTARY\ (?:MATERIAL|INFORMATION)
      | CONFLICTS?\ OF\ INTEREST|COMPETING\ INTEREST|DECLARATIONS?\ OF\ INTEREST
    )(?:S|\(S\))?
    (?:[ ,/]+(?:AND|&|NUMBERS?|NO\.?|IDS?|IDENTIFIERS?|DATE|DETAILS|INFORMATION|URL|SOURCES?|SUPPORT
      |STATEMENT|CODE|REGISTRY|REGISTRATION|FUNDING|SPONSORSHIP|COMPETING|INTERESTS?|NAME|\(IRRID\)
      |CLINICAL|TRIALS?(?:\.GOV)?)(?:\(S\))?)*
    | COPYRIGHT|FUNDERS?|SPONSORS?|DISCLOSURES?|ACKNOWLEDGE?MENTS?|KEY\ ?WORDS?|CLINICAL\ ?TRIALS?
    """,
    re.VERBOSE,
)
_HEADING_MODIFIERS = re.compile(
    r"\b(?:IMAGE|CANCER|BIRTH|PATIENT|EFFECTS?|IMPACT|WAS|WERE|IS|ARE|BY|WITH|ON|IN|FOR|WE)\b"
)


def is_copyright(text: str, start: int) -> bool:
    """Whether a copyright notice starts at `start`."""
    return _COPYRIGHT.match(text, start, start + _REACH) is not None


def continues_copyright(sentence: str) -> bool:
    """Whether `sentence`, which follows a copyright notice, is more of it."""
    sentence = sentence[:_REACH]
    if _COPYRIGHT_WORDS.search(sentence):
        return True
    words = sentence.split()
    return not has_verb(sentence) and 2 * sum(word.islower() for word in words) < len(words)


def is_boilerplate(text: str, start: int, end: int) -> bool:
    """Whether the sentence `text[start:end]` is a copyright, funding or registration line."""
    sentence = text[start : min(end, start + _REACH)]
    if _COPYRIGHT.match(sentence) or _NOTICE.match(sentence):
        return True
    if _REFERENCE.match(sentence):
        return not has_verb(sentence.replace("registered", ""))
    return sentence[:1] in "([" and _BRACKETED_REFERENCE.fullmatch(sentence) is not None


def resumes_study(sentence: str) -> bool:
    """Whether `sentence`, which follows a funding or registration line, is about the study."""
    sentence = sentence[:_REACH]
    return has_verb(sentence) and not _ADMINISTRATION.search(sentence)


@lru_cache(maxsize=4096)
def is_boilerplate_heading(heading: str) -> bool:
    """Whether the section under `heading` is about funding, registration or the like."""
    name = " ".join(heading[:120].upper().split()).strip(" :.")
    if name == "CLINICAL TRIALS" and not heading.isupper():
        return False
    return bool(_HEADING.fullmatch(name)) and not _HEADING_MODIFIERS.search(name)
