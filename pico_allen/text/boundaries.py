"""
Whether a full stop ends a sentence.

Every test here looks a bounded way from the stop, which keeps the splitter linear.
"""

from __future__ import annotations

import re

from pico_allen.text import lexicon

ABBREVIATIONS = lexicon.NEVER_FINAL | lexicon.BEFORE_NUMBER | lexicon.MAYBE_FINAL

REACH = 300
_LEADING_MARKS = "([{\"'“‘«"
_NEXT_WORD = re.compile(r"[\"'“‘«¿¡]?([^\W_][\w'’-]{0,40})")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.){1,5}[A-Za-z]{1,2}")
_CODE = re.compile(r"[#(]?(?:[A-Z]{0,8}[-/]?\d|[IVX]{1,4}\b|[A-Z]\b(?! [a-z])|Table|Fig)")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-h]|[ivx]{1,4}|[IVX]{1,4})")
_LAST_INTEGER = re.compile(r"(?<![\w.])(?<!\d,)\d{1,3}\Z")
_CLAUSE = re.compile(r"(?:[^.;:!?]|\.(?=\S|\s[a-z])){0,160}")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_TRAILING_ASIDE = re.compile(
    r"[(\[](?:[^()\[\]]{0,80}?(?:[=<>≤≥]|\b(?:19|20)\d\d\b|\bCI\b|\bFig|\bTable)[^()\[\]]{0,120}"
    r"|[\d,; –-]{1,40}|[a-z][^()\[\]]{3,120})[)\]](?:\s?[.,;]|\s*\Z)"
)
_NAME = re.compile(r"[A-Z][a-z]+ (?:(?:and|of|for|&) (?:the )?)?[A-Z][a-z]")
_INITIAL = re.compile(r"[A-Z]\.")
_GLUED_START = re.compile(r"(?:A|[A-Z][a-z]{1,20}(?:-[a-z]{1,12})?,?|[A-Z]{2,8}s?(?= [a-z]))\s")
_LOWER_TERM = re.compile(
    r"[a-z]{1,8}[-/]?[A-Z\d]|[α-ωµ]|(?:[a-z]|alpha|beta|gamma|delta|omega|kappa|chi|cis|trans)-\w"
    r"|p values?\b|in (?:vitro|vivo|situ|silico)\b|ex vivo\b|de novo\b"
)
_LOWER_STARTERS = frozenset(["the", "we", "this", "these", "there", "our", "it", "however"])
_PARTICIPLE_PHRASES = frozenset(
    ["compared with", "compared to", "followed by", "based on", "combined with"]
)
_PREPOSITIONS = frozenset(["in", "on", "at", "per", "by", "for", "of", "with", "from", "over"])


def ends_sentence(text: str, start: int, stop: int, end: int, following: int) -> bool:
    """
    Whether the sentence whose body begins at `start` ends with the mark at `stop`.

    Closing quotes, brackets and citations run from there to `end`, and the next word starts at
    `following`.
    """
    words = text[max(start, stop - 60) : stop].rsplit(None, 2)
    if not words:
        return False
    word = words[-1].lstrip(_LEADING_MARKS)
    previous = words[-2].lstrip(_LEADING_MARKS) if len(words) > 1 else ""
    if word.endswith("vs") and not word[-3:-2].isalpha():
        word = "vs"
    if end - stop > 2 and text[end - 1] == "." and text[end - 2] in ")]":
        word = previous = "bracketed"
    if following == end:
        return not text[stop - 1].isspace() and _ends_glued(text, word, following)
    if text[following] in "([":
        return _ends_before_bracket(text, start, stop, word, following)
    match = _NEXT_WORD.match(text, following)
    if match is None:
        if word in ABBREVIATIONS or _is_abbreviation(word):
            return False
        if text[following] in "<>≤≥~≈$£€%":
            return _starts_clause(text, following)
        return text[following] in "•·▪●*†-–—"
    next_word = match[1]
    if text[stop] != "." or text[stop + 1] == ".":
        return not next_word[0].islower() or bool(_LOWER_TERM.match(next_word))
    if word in lexicon.NEVER_FINAL:
        return False
    if word in lexicon.BEFORE_NUMBER and _CODE.match(text, following):
        is_unit = word in lexicon.UNITS and previous[-1:].isdigit()
        return is_unit and _two_clauses(text, start, stop, following)
    if _LIST_NUMBER.fullmatch(word) and _opens_list_item(previous):
        return False
    if next_word[0].islower():
        return _ends_before_lower_case(text, start, stop, word, previous, following)
    if _is_abbreviation(word):
        if text[stop + 1 : end].strip(")]"):
            return True
        return _ends_with_abbreviation(text, start, stop, word, previous, next_word, following)
    if next_word[0].isdigit():
        if _LAST_INTEGER.search(word):
            return not _is_broken_decimal(text, start, stop, word, previous, following)
        if word in lexicon.UNITS:
            return _starts_clause(text, following)
    return True


def is_enclosed(text: str, start: int, end: int, opening: str, closing: str) -> bool:
    """Whether a bracket or quote opens in `text[start:end]` and closes soon after `end`."""
    if opening == closing:
        opens = text.rfind(opening, start, end)
        closes = text.find(closing, end, end + REACH)
        is_opening = opens == start or (opens > start and text[opens - 1] in " ([")
        return is_opening and opens + 1 < end and closes >= 0 and text[closes - 1] not in " (["
    if text.count(opening, start, end) <= text.count(closing, start, end):
        return False
    closes = text.find(closing, end, end + REACH)
    return closes >= 0 and text.find(opening, end, closes) < 0


def has_verb(text: str) -> bool:
    """Whether `text` seems to hold a finite verb."""
    return any(_is_verb(word.strip(",.")) for word in text.split())


def _is_verb(word: str) -> bool:
    return word in lexicon.VERBS or (word.endswith("ed") and word.isalpha() and word.islower())


def _is_abbreviation(word: str) -> bool:
    if len(word) == 1:
        return word.isalpha()
    return word in lexicon.MAYBE_FINAL or ("." in word and bool(_DOTTED.fullmatch(word)))


def _opens_list_item(previous: str) -> bool:
    return not previous or previous[-1] == ";" or (previous[-1] == ":" and previous[:-1].isalpha())


def _starts_clause(text: str, position: int) -> bool:
    """Whether a subject and its verb start at `position`."""
    clause = _CLAUSE.match(text, position)
    words = _ASIDE.sub("", clause[0] if clause else "").split()[:10]
    for word, after in zip(words[1:], [*words[2:], ""], strict=False):
        if word in lexicon.SUBORDINATORS or (word == "and" and _is_verb(after)):
            return False
        if word in lexicon.VERBS:
            return True
        if _is_verb(word) and word != "aged" and f"{word} {after}" not in _PARTICIPLE_PHRASES:
            return True
    return False


def _two_clauses(text: str, start: int, stop: int, following: int) -> bool:
    before = text[max(start, stop - REACH) : stop]
    return (has_verb(before) or before.startswith(("To ", "We "))) and _starts_clause(
        text, following
    )


def _ends_glued(text: str, word: str, following: int) -> bool:
    """No space follows the stop, as in "fatal.The", but also in "p.Phe508del" and in URLs."""
    if len(word) < 2 or word in lexicon.NEVER_FINAL or _is_abbreviation(word):
        return False
    if word in lexicon.BEFORE_NUMBER - lexicon.UNITS or "://" in word or "@" in word:
        return False
    if word.isupper() and text[following : following + 2].isupper():
        return False
    return not word.startswith("www") and bool(_GLUED_START.match(text, following))


def _ends_before_bracket(text: str, start: int, stop: int, word: str, following: int) -> bool:
    if word in lexicon.NEVER_FINAL or _TRAILING_ASIDE.match(text, following):
        return False
    if word in ABBREVIATIONS or word in lexicon.UNITS or _is_abbreviation(word):
        aside = _ASIDE.match(text, following, following + REACH)
        after = _NEXT_WORD.match(text, aside.end() + 1) if aside else None
        return after is not None and after[1] in lexicon.STARTERS
    return stop - start > 3


def _ends_before_lower_case(
    text: str, start: int, stop: int, word: str, previous: str, following: int
) -> bool:
    unit = word.rpartition("/")[2].lstrip("0123456789")
    doubtful = _is_abbreviation(word) or word in ABBREVIATIONS or unit in lexicon.UNITS
    if _LOWER_TERM.match(text, following):
        if not doubtful:
            return True
        return previous not in lexicon.OPENING_WORDS and _two_clauses(text, start, stop, following)
    if doubtful or text[stop + 1] in ")]\"'”’":
        return False
    next_word = text[following : following + 30].split(None, 1)[0].rstrip(",")
    if next_word in _LOWER_STARTERS:
        return True
    if next_word in lexicon.OPENING_WORDS or next_word in _PREPOSITIONS or _is_verb(next_word):
        return False
    return (len(word) > 4 or not word.isalpha()) and _two_clauses(text, start, stop, following)


def _ends_with_abbreviation(
    text: str, start: int, stop: int, word: str, previous: str, next_word: str, following: int
) -> bool:
    """An abbreviation or a lone letter is followed by a capital or a digit."""
    lone_letter = len(word) == 1
    if lone_letter:
        if next_word in lexicon.EPITHETS or not previous:
            return False
        if previous.lower() in lexicon.NAMING_WORDS or previous[-1] in "0123456789°º":
            return True
    if text[stop + 1] in ")]":
        return next_word[0].isupper() or _two_clauses(text, start, stop, following)
    is_initial = bool(_INITIAL.match(text, following))
    if next_word in lexicon.STARTERS and not is_initial:
        return True
    if word in ("St", "Ste") or (lone_letter and is_initial):
        return False
    if lone_letter and word.isupper():
        if previous == "by" or previous.endswith(".") or _NAME.match(text, following):
            return False
        if len(previous) == 2 and previous[1] == "," or previous in ("and", "or", "than", "in"):
            return True
    elif previous in lexicon.OPENING_WORDS or (word[0].isupper() and _NAME.match(text, following)):
        return False
    if word in ("etc", "resp", "al", "spp") and next_word.istitle() and next_word.isalpha():
        return True
    return _two_clauses(text, start, stop, following)


def _is_broken_decimal(
    text: str, start: int, stop: int, word: str, previous: str, following: int
) -> bool:
    """Whether "45. 6%" is one number with a stray space."""
    if previous.lower() in lexicon.NAMING_WORDS or text[stop + 1] in ")]":
        return False
    if text[following : following + 4].lstrip("0123456789").startswith(". "):
        return False
    if word.lstrip("Pp=<>-") == "0" or text[following] == "0":
        return True
    if previous in lexicon.OPENING_WORDS - {"and", "to", "of"} or previous.endswith(","):
        return True
    return not _two_clauses(text, start, stop, following)
