"""
Other databases' syntax, and our way to say the same. Read as words and punctuation, it would
quietly give the wrong hits.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_START, _END = r"(?<![^\s()])", r"(?![^\s()])"
_OPERATOR = rf"(?i:AND|OR|NOT){_END}"
# Where only an operator or another word of a list can stand, as N3 does in "sleep N3 apnea".
_AFTER_OPERAND = r"(?:(?<=[^\s(:])(?<!\b(?i:or))(?<!\b(?i:and|not))\s+|(?<=[)\"]))"
_BEFORE_OPERAND = rf"{_END}(?=\s*+(?!{_OPERATOR})[^)])"
_CODE = "ti|ab|tw|mp|kw|kf|sh|hw|af|au|pt|jn|jw|so|ot|tx|de|fs|ui|yr|nm|rn|dt|it|lg|la"
_CODES = rf"(?i:(?:{_CODE})(?:, ?(?:{_CODE}))*)"
_SET = r"[Ss]?[0-9]{1,2}"

_OR_QUOTE = "; to search for the word itself, put it in quotes"
_NUMBERED = "searches have no numbers here; write each one out in brackets, as in (a OR b) AND (c)"
_HEADING = 'write a subject heading as keyword:"heart failure"; add narrower headings with OR'
_FIELDS = (
    "are not known here; a word alone is sought in the title and abstract, "
    "or write title:word, keyword:word, author:word or journal:word"
)
_PHRASE = 'for words in a row write a phrase, as in "hearing aid*", or else NEAR/1'


def _proximity(match: re.Match[str]) -> str:
    name, number = match["name"].lower(), int(match["number"][:3])
    # Ovid's adj3 counts one of the two words; the others count the words between.
    between = max(number - 1, 0) if name == "adj" else number
    return f"for proximity write NEAR/{between}, which allows either order{_OR_QUOTE}"


# A rule's group `at` is where the fault is shown.
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (rf"{_START}#[0-9]+|{_START}(?i:and|or)/[0-9]|^\s*(?i:limit) [0-9]+ to\b", _NUMBERED),
    (
        rf"^[\s(]*+{_SET}(?:[\s)]++{_OPERATOR}(?:\s+{_OPERATOR})?[\s(]*+{_SET})+[\s)]*$",
        _NUMBERED + _OR_QUOTE,
    ),
    (rf"{_START}(?i:exp)\s[^/()]{{1,100}}/|(?i:mesh descriptor:|\[mh\s)", _HEADING),
    (rf"(?<=[\w\"'’*])/(?i:exp|de|mj|syn|br)?{_END}", _HEADING),
    (rf'{_START}M[HM]\s+"', _HEADING),
    (r"\[[A-Za-z/ ]+(?::~?\w+)?(?:\]|$)(?![^\s()])", f"tags in [ ] {_FIELDS}"),
    (rf"(?<=\S)\.{_CODES}\.?{_END}", f"endings such as .ti,ab. {_FIELDS}"),
    (rf"(?<=\S)(?<!author)(?<!journal):{_CODES}{_END}", f"endings such as :ti,ab {_FIELDS}"),
    (
        rf"{_START}(?:(?:TS|TI|AB|AU|AK|KP|SO|PY|DO|ALL)\s?=|(?:TI|AB|TX|SU|AU|KW){_BEFORE_OPERAND}"
        r"|(?:TITLE|ABS|KEY|AUTH|AUTHKEY|ALL)(?:-[A-Z]+)*\s?\((?<!ALL \())",
        f"field codes such as TI {_FIELDS}{_OR_QUOTE}",
    ),
    (
        rf"{_START}(?P<name>(?i:adj|near|onear/|next/|pre/|[wnp]/))(?P<number>[0-9]+){_END}",
        _proximity,
    ),
    (
        rf"{_AFTER_OPERAND}(?P<at>(?P<name>[NWnw])(?P<number>[0-9]{{1,2}})){_BEFORE_OPERAND}",
        _proximity,
    ),
    (rf"{_START}(?:NEXT|(?i:adj)){_END}", _PHRASE + _OR_QUOTE),
    (
        rf"{_START}(?:NEAR|SAME|(?i:near)/(?![0-9]{{1,3}}{_END})[0-9]*){_END}",
        f"for proximity say how many words may lie between, as in NEAR/5{_OR_QUOTE}",
    ),
    (rf"~[\d.]*{_END}", "for proximity write a NEAR/3 b; there is no fuzzy search"),
    (rf"\^[\d.]*{_END}", "words cannot be weighted"),
    (rf"{_START}[-!](?=[^\W\d]|\")", "to leave a word out, write NOT before it"),
    (
        rf"(?<=\w)[?#$](?=\w)|\$\d*{_END}|(?<=\w)\*\d+{_END}",
        "the only wildcard is * at the end of a word; British and American spellings match anyway",
    ),
    (r"\||&&", "write AND or OR between the words"),
]
_PATTERNS = [(re.compile(pattern), advice) for pattern, advice in _RULES]


def find_foreign_syntax(query: str) -> tuple[str, int] | None:
    """Advice on the first foreign syntax in `query`, and its place. Quoted text must be masked."""
    found = [
        (match.start("at" if "at" in pattern.groupindex else 0), rank, match, advice)
        for rank, (pattern, advice) in enumerate(_PATTERNS)
        if (match := pattern.search(query))
    ]
    if not found:
        return None
    position, _, match, advice = min(found)
    return advice if isinstance(advice, str) else advice(match), position
