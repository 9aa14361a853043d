"""Stream the records of an XML file. No entity is expanded, and no address is fetched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html.entities import html5
from itertools import chain
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared.markup import collapse, superscript
from pico_allen.formats.readers.shared.reading import REST_UNREAD, TOO_LARGE, Reading
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

#: An element of `lxml`, which is imported only when a file needs it.
Element = Any

_INLINE = frozenset(
    {"i", "b", "u", "sub", "sup", "style", "math", "DispFormula", "italic", "bold", "sc"}
)
# MathML's scripts end with the exponent.
_RAISED = (
    ".//sup | .//superscript | .//style[contains(@face, 'superscript')]"
    " | .//msup/*[2] | .//msubsup/*[3]"
)
_MAX_DEPTH = 30
# One root holds the file, so that joined exports are one document. Naming a document type, which
# is never loaded, makes an unknown entity no error.
_ROOT = '<!DOCTYPE all SYSTEM "none"><all xmlns:mml="mml" xmlns:xlink="xlink">'
_PROLOGUE = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^\[<>]*(?:\[[^\]]*\]\s*)?>")
# EndNote copies control characters into its exports.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_CONTROL_REFERENCE = re.compile(
    "&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F]));"
)


def has_element(names: str) -> Callable[[str], object]:
    """For `register`: whether a text is XML with one of these elements, separated by bars."""
    return re.compile(rf"(?=<[A-Za-z?!])(?s:.*?)<(?:\w+:)?(?:{names})[\s>]").match


def elements(
    stream: TextStream, reading: Reading, tags: tuple[str, ...]
) -> Iterator[tuple[Element, int]]:
    """Each outermost element named in `tags`, with its line. Damage ends the file."""
    from lxml import etree

    names = [f"{{*}}{tag}" for tag in tags]
    parser = etree.XMLPullParser(
        tag=names, resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    size = 0
    for text, line in _pieces(stream, reading):
        fault = None
        try:
            parser.feed(text or "</all>")
            if not text:
                parser.close()
        except etree.XMLSyntaxError as error:
            reason = re.sub(r",? line [0-9]+(?:, column.*)?", "", error.msg)[:100]
            is_damaged = text or error.lineno < line
            cause = f"the XML is damaged ({reason})" if is_damaged else "the file is cut short"
            fault = reading.error(f"{cause}; {REST_UNREAD}", error.lineno if is_damaged else line)
            if not text:  # Closing ends the open elements, and so would give half a record.
                raise fault from None
        size += len(text)
        for _, element in parser.read_events():
            if next(element.iterancestors(*names), None) is None:
                # Past line 65,534, the parser gives the line on which the first text ends.
                start = element.sourceline
                start -= (element.text or "").count("\n") if start >= 65535 else 0
                yield _plain(element), start
                size = 0
                element.clear()
                del element.getparent()[: element.getparent().index(element)]
        if fault is not None:
            raise fault
        if size > MAX_RECORD_SIZE:
            raise reading.error(f"{TOO_LARGE}; {REST_UNREAD}", line)


def _pieces(stream: TextStream, reading: Reading) -> Iterator[tuple[str, int]]:
    """The text under our root, each piece with the line that it ends on, and then no text."""
    line, held = 1, ""
    yield _ROOT, line
    try:
        for piece in chain(stream.pieces, [""]):
            text = held + piece
            end = text.rfind("<", -1000) if piece else -1
            text, held = (text, "") if end < 0 else (text[:end], text[end:])
            text = _PROLOGUE.sub(lambda found: "\n" * found[0].count("\n"), text)
            line += text.count("\n")
            if text:
                yield _CONTROL.sub(" ", _CONTROL_REFERENCE.sub(" ", text)), line
    except InputError as error:
        raise error.at(reading.name, f"line {line}") from None
    yield "", line


def _plain(record: Element) -> Element:
    """The record without namespaces or entities, and with its markup ready to be read as text."""
    from lxml import etree

    for entity in record.iter(etree.Entity):
        entity.tail = html5.get(f"{entity.name};", entity.text) + (entity.tail or "")
    etree.strip_elements(record, etree.Entity, with_tail=False)
    for element in record.xpath("descendant-or-self::*[namespace-uri()]"):
        element.tag = etree.QName(element).localname
    for formula in list(record.iter("math")):
        _tighten(formula)
    for raised in reversed(record.xpath(_RAISED)):
        text, tail = superscript("".join(raised.itertext())), raised.tail
        raised.clear()
        raised.tag, raised.text, raised.tail = "style", text, tail
    for block in record.iter("p", "br", "li", "list-item"):
        block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    return record


def _tighten(formula: Element) -> None:
    """Drop MathML's indentation, and the annotations that repeat the formula in TeX."""
    for part in list(formula.iter()):
        name = part.tag
        if name.startswith("annotation"):
            part.clear()
        elif name == "mspace":
            part.text = " "
        elif name != "mtext":
            part.text = (part.text or "").strip(" \t\n")
        if part is not formula:
            part.tail = (part.tail or "").strip()


def text_of(element: Element | None) -> str:
    """All the text in `element`, through any inline markup."""
    if element is None:
        return ""
    return collapse("".join(element.itertext()) if len(element) else element.text or "")


def fields_of(element: Element, depth: int = 0) -> dict[str, Any]:
    """
    `element` as JSON: attributes under `@name`, children under their tags, a repeated child as
    a list, and text under `#text`. A child that has only text is that string.
    """
    fields: dict[str, Any] = {
        f"@{name.rpartition('}')[2]}": value for name, value in element.items()
    }
    if depth and (_is_text(element) or depth > _MAX_DEPTH):
        fields["#text"] = "".join(element.itertext()).strip()
        return fields
    for child in element:
        value: Any
        if not len(child) and not child.keys():
            value = (child.text or "").strip()
        else:
            value = fields_of(child, depth + 1)
            if len(value) == 1 and "#text" in value:
                value = value["#text"]
        earlier = fields.get(child.tag)
        if earlier is None:
            fields[child.tag] = value
        elif isinstance(earlier, list):
            earlier.append(value)
        else:
            fields[child.tag] = [earlier, value]
    return fields


def _is_text(element: Element) -> bool:
    if not len(element) or element[0].tag in _INLINE:
        return True
    return bool((element.text or "").strip() or (element[0].tail or "").strip())
