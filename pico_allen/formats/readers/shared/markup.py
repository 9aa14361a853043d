"""Plain text from the HTML and JATS that vendors leave in titles and abstracts."""

from __future__ import annotations

import html
import re
import unicodedata
from html.entities import html5

Section = dict[str, str | None]

_NAME = r"[A-Za-z][\w:.-]{0,40}+"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+))*\s*/?>"""
_TAG = re.compile(rf"</?({_NAME}){_ATTRIBUTES}")
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*>")
_BLOCKS = re.compile(
    r"p|br|h[1-6]|div|sec|section|title|list|list-item|li|ul|ol|abstract|abstracttext|break"
    r"|para|simple-para|table|t[rdh]|copyrightinformation"
)
_INLINE = re.compile(r"i|b|u|em|strong|su[bp]|inf|italic|bold|span|scp?")
_HAS_PREFIX = re.compile(r"(?:jats|mml|ovid|ns[0-9]+):")
_INVISIBLE = re.compile(r"<!--[^<>]*-->|<\?[a-z][^<>]*\?>|<!\[CDATA\[|(?<=[.\s>])\]\]>")


def _element(names: str, longest: int) -> re.Pattern[str]:
    """Matches an element that has no namesake inside, with its content as the group `content`."""
    tag = rf"(?:\w{{1,9}}:)?(?:{names})"
    content = rf"(?P<content>(?:[^<]|<(?!/?{tag}\b)){{0,{longest}}}+)"
    return re.compile(rf"<{tag}{_ATTRIBUTES}{content}</{tag}\s*>", re.IGNORECASE)


_SUPERSCRIPT = _element("sup|superscript", 300)
_POWER = _element("msup", 600)
_EXPONENT = re.compile(r"<((?:\w+:)?m(?:row|n|i|o|text))\b[^<>]*>((?:(?!<\1\b).)*)</\1>\s*$", re.S)
_NOT_TEXT = _element("copyrightinformation|copyright-statement|annotation", 3000)
_HEADING = _element("h[1-6]|title|section-title", 300)
_LABELLED = re.compile(r"""<abstracttext\b[^<>]*?\slabel=["']([^"'<>]*)["'][^<>]*>""", re.I)
_NO_HEADING = re.compile(r"abstracts?|unlabell?ed|unassigned|", re.IGNORECASE)
_CHARACTER_NAME = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]+));")
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")
_RAISED = str.maketrans("0123456789+-−–‐=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁼⁽⁾ⁿ")
_CAN_RISE = re.compile(r"[0-9+\-−–‐=()n]+(?:[,/] ?[0-9+\-−–]+)*")
# These mean the same on the line.
_LEVEL = re.compile(r"st|nd|rd|th|\W*|[⁰¹²³⁴-⁾ⁿºª]+|\[[0-9, –-]+\]")


def collapse(text: str) -> str:
    """`text` on one line, with single spaces."""
    return " ".join(text.split())


def superscript(text: str) -> str:
    """What stands for raised `text`: Unicode's raised characters if it has them, else a caret."""
    core = text.strip()
    if _CAN_RISE.fullmatch(core):
        raised = core.translate(_RAISED)
    elif _LEVEL.fullmatch(core):
        raised = core
    elif core == "TM":
        raised = "™"
    else:
        raised = f"^{core}" if core.isalnum() else f"^({core})"
    return text.replace(core, raised, 1)


def tidy(text: str) -> str:
    """`text` without tags, character names and control codes. A heading gets a colon."""
    if "<" not in text and "&" not in text:
        return _clean(text)
    parts = sections_of(text)
    return " ".join(
        f"{part['heading']}: {part['text']}" if part["heading"] else str(part["text"])
        for part in parts
    )


def sections_of(text: str) -> list[Section]:
    """The tidy text under each of the headings that are marked up in `text`."""
    for _ in range(2):  # Some publishers escape their markup twice.
        text = _CHARACTER_NAME.sub(_character, text)
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    text = _NOT_TEXT.sub(" ", _INVISIBLE.sub("", text))
    text = _POWER.sub(lambda found: _EXPONENT.sub(r"<sup>\2</sup>", found["content"]), text)
    text = _SUPERSCRIPT.sub(lambda found: superscript(_untagged(found["content"], closed)), text)
    pieces = _HEADING.split(_LABELLED.sub(r"<h4>\1</h4>", text))
    texts = [_clean(_untagged(piece, closed)) for piece in pieces]
    sections: list[Section] = []
    for name, body in zip(["", *texts[1::2]], texts[::2], strict=True):
        heading = name.rstrip(":. ")
        opens = not sections and heading.lower() == "summary"
        if opens or _NO_HEADING.fullmatch(heading):
            name = heading = ""
        if heading and body:
            sections.append({"heading": heading, "text": body.lstrip(": ")})
        elif name or body:
            sections.append({"heading": None, "text": name or body})
    return sections


def _untagged(text: str, closed: set[str]) -> str:
    """A tag that is neither known nor ever closed is text, as in "a<b and c>d" or "<infant>"."""

    def replace(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        bare = name.rpartition(":")[2]
        if _BLOCKS.fullmatch(bare):
            return " "
        is_markup = name in closed or tag[0].endswith("/>")
        return "" if is_markup or _INLINE.fullmatch(name) or _HAS_PREFIX.match(name) else tag[0]

    return _TAG.sub(replace, text)


def _clean(text: str) -> str:
    text = unicodedata.normalize("NFC", collapse(text))
    return text if text.isprintable() else collapse(_CONTROL.sub("", text))


def _character(name: re.Match[str]) -> str:
    return html5.get(f"{name[1]};", name[0]) if name[1] else html.unescape(name[0])
