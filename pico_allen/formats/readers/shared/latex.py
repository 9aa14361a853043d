"""
Plain text from a BibTeX value.

Vendors write `%`, `&`, `$` and `~` unescaped, so a real LaTeX parser would lose text after them.
"""

from __future__ import annotations

import re
import unicodedata
from html.entities import html5

from pico_allen.formats.readers.shared.markup import superscript

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
# Commands that are not also HTML's names for the same characters, as Greek letters are.
_SYMBOLS = dict(
    pair.split("=", 1)
    for pair in """
    ss=ß o=ø O=Ø l=ł L=Ł aa=å AA=Å ae=æ AE=Æ oe=œ OE=Œ i=ı j=ȷ S=§ less=< greater=> sim=~ circ=°
    degree=° endash=– emdash=— quoteleft=‘ quoteright=’ quotesingle=' quotedbl=" quotedblleft=“
    quotedblright=” asciitilde=~ tildelow=~ asciicircum=^ backslash=\\ bar=| underscore=_ dollar=$
    percent=% registered=® trademark=™ copyright=© periodcentered=· cdot=· ldots=… dots=… infty=∞
    ellipsis=… plusminus=± to=→ neq=≠ sterling=£ pounds=£ perthousand=‰ braceleft={ braceright=}
    """.split()  # noqa: SIM905
)
_STYLES = frozenset(
    """
    it bf rm sc sl sf tt em emph mathrm mathit mathbf mbox ensuremath url superscript subscript
    normal up relax
    """.split()  # noqa: SIM905
) | {""}
_GROUP = r"\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}+\}"
_POWER = re.compile(rf"(?<!\\)\^\s*({_GROUP}|\\[A-Za-z]+|[^\s{{}}])")
_TEXT_SUPERSCRIPT = re.compile(rf"\\textsuperscript\s*({_GROUP})")
_MATH = re.compile(
    r"(?<!\\)\$((?:[-+]?[0-9][0-9.]{0,12} ?(?:\^|\\(?:times|cdot|pm))"
    r"|[\\^_<>=~{]|[A-Za-z]+[\\^_$<>=]| ?[A-Za-z] [\\<>=])[^$]{0,80}?)\$"
)
_LETTER = r"(?:\{\s*(\\[ij]|[A-Za-z])\s*\}|(\\[ij](?![A-Za-z])|[A-Za-z]))"
_TOKEN = re.compile(
    r"""\\([`'^~=."]|[urHvdck](?=[\s{]))\s*""" + _LETTER + r"|\\([A-Za-z]+)|\\(.)|[{}]", re.DOTALL
)


def to_text(value: str) -> str:
    """`value` without braces, and with its accents and symbols as characters."""
    if "$" in value:
        value = _MATH.sub(_formula, value)
    if "superscript" in value:
        value = _TEXT_SUPERSCRIPT.sub(_raised, value)
    return _TOKEN.sub(_replace, value) if "\\" in value or "{" in value or "}" in value else value


def _formula(math: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)_", "", _POWER.sub(_raised, math[1]))


def _raised(found: re.Match[str]) -> str:
    return superscript(_TOKEN.sub(_replace, found[1]).replace("$", ""))


def _replace(token: re.Match[str]) -> str:
    accent, braced, bare, command, escaped = token.groups()
    if accent:
        return unicodedata.normalize("NFC", (braced or bare)[-1] + _ACCENTS[accent])
    if escaped:
        return " " if escaped in "\\,;:" else "" if escaped in "-/" else escaped
    if not command:
        return ""
    if command == "par":
        return " "
    name = command.removeprefix("text")
    if name in _STYLES:
        return ""
    return _SYMBOLS.get(name) or html5.get(f"{name};", token[0])
