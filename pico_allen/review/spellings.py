"""
British and American spellings of a word.

A query is widened to both, so the rules are no part of the index format. Most of what they make
is no word at all and finds nothing; they need only avoid turning one real word into another.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod

MOST_SPELLINGS = 32

_OUR = "arm behavi col endeav fav flav harb hon hum lab neighb od rig rum sav tum vap vig"
_RE = "calib cent fib goit lit lust meag mit sab somb spect theat tit"
# Each rule is: what comes before, the British letters, the American letters, what comes after.
_RULES = [
    *((start, "our", "or", "") for start in _OUR.split()),
    *((start, "re", "er", "s?$") for start in _RE.split()),
    *((start, "r", "er", "(?:ed|ing)$") for start in ("cent", "tit")),
    ("(?:^|milli|centi|kilo|micro|nano)met", "re", "er", "s?$"),
    ("(?:cyto|neutro|leu[ck]o|lympho|osteo)p", "ae", "e", "n"),
    ("^ph", "ae", "e", "o"),
    ("fib", "re", "er", "(?:opt|glass|scop)"),
    ("[a-z]{3}[iy]", "s", "z", "(?:e[drs]?|ers|ing|a|a[bt][a-z]*)?$"),
    ("(?<![ct])h", "ae", "e", "m(?!is)"),
    ("(?:meth|isch)", "ae", "e", "m"),
    ("[a-z][b-df-hk-np-z]", "ae", "e", "mi(?:as?|cs?)?$"),
    ("(?:an|leuk|glyc|isch)", "ae", "e", "m"),
    ("", "ae", "e", "(?:sth|tiol|tiop)"),
    ("(?:^|ortho|encyclo)p", "ae", "e", "d[io]|(?<=ae)d$"),
    ("gyn", "ae", "e", "c"),
    ("f", "ae", "e", "c(?:es|al|ula|olith)"),
    ("def", "ae", "e", "cat"),
    ("(?:^|ileo|retro)c", "ae", "e", "(?:sar|c[aeou]|sium)"),
    ("(?:^n|chim|pal|prim|hyph)", "ae", "e", "(?:v(?:us|i|oid|al)|r(?:a|ic|ism)|o|ma)"),
    ("", "oe", "e", "(?:soph|dema|dem$)"),
    ("(?:^|anti|phyto|hypo|hyper|xeno|ethinyl|stilb)", "oe", "e", "str(?:$|[aiou])"),
    ("(?:rrh|pn)", "oe", "e", "(?:a|ic|$)"),
    ("(?:^|materno)f", "oe", "e", "t(?:$|al|us|o|id)"),
    ("c", "oe", "e", "liac"),
    ("hom", "oe", "e", "o"),
    ("^am", "oe", "e", "b"),
    ("man", "oeuvre", "euver", "s?$"),
    ("man", "oeuvr", "euver", "(?:ed|ing|ab|$)"),
    ("sul", "ph", "f", ""),
    ("leu", "c", "k", "o"),
    ("^s", "c", "k", "eptic"),
    ("(?:def|off|lic|pret)en", "c", "s", "(?:e|es|ed|ing)?$"),
    ("practi", "s", "c", "(?:e|es|ed|ing)$"),
    ("program", "me", "", "s?$"),
    ("(?:ana|cata|dia|homo|ortho|para)log", "ue", "", "s?$"),
    ("^(?:m|sm)", "ou", "o", "l[dt](?:$|s|ed|er|ing|y)"),
    ("^gr", "e", "a", "y(?:$|ish|scale)"),
    ("alumin", "i", "", "um"),
    ("(?:judg|acknowledg)", "e", "", "ment"),
    ("(?:^ful|^ski|^wi|^insta|^enro)", "l", "ll", "(?:ful|ment)"),
    ("(?:counse|tranqui|trave|pane|mode|labe)", "ll", "l", "(?:[eo]r|i[sz])"),
    ("^dis", "c", "k", "(?:s?$|ectom)"),
    ("^t", "y", "i", "res$"),
]
_PATTERNS = [
    (re.compile(f"{before}(?P<part>{british}|{american})(?={after})"), (british, american))
    for before, british, american, after in _RULES
]
_ANY = re.compile("|".join(f"{b}(?:{uk}|{us})(?={a})" for b, uk, us, a in _RULES))


def spellings(words: Sequence[str]) -> list[tuple[str, ...]]:
    """
    The ways to spell a run of folded words, starting with the one given. Where there are more than
    `MOST_SPELLINGS`, only the wholly British and the wholly American are added.
    """
    pieces = [piece for word in words for piece in (*_pieces(word), (" ",))]
    choices: Iterator[Sequence[str]] = product(*pieces)
    if prod(map(len, pieces)) > MOST_SPELLINGS:
        choices = ([piece[side] for piece in pieces] for side in (0, -1))
    return list(dict.fromkeys([tuple(words), *(tuple("".join(c).split()) for c in choices)]))


def american(word: str) -> str:
    """A folded word, spelled so that both its spellings come out the same."""
    return "".join(piece[-1] for piece in _pieces(word))


@lru_cache(maxsize=1 << 16)
def _pieces(word: str) -> tuple[tuple[str, ...], ...]:
    """`word` in pieces, each with its one spelling, or its British and its American."""
    if not _ANY.search(word):
        return ((word,),)
    found = sorted(
        (match.span("part"), pair)
        for pattern, pair in _PATTERNS
        for match in pattern.finditer(word)
    )
    pieces: list[tuple[str, ...]] = []
    position = 0
    for (start, end), pair in found:
        if start >= position:
            pieces += [(word[position:start],), pair]
            position = end
    return (*pieces, (word[position:],))
