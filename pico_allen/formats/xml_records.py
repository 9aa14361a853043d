"""
Cut an XML file into records and parse each alone.

A damaged record so spoils no other, and memory stays flat. The parser never sees the document
type, so no entity that a file declares can be expanded and no address in it can be fetched.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.entities import html5
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pico_allen.formats.citations import collapse
from pico_allen.formats.reading import TOO_LARGE, Reading
from pico_allen.formats.streams import MAX_RECORD_SIZE, TextStream

_INLINE = frozenset({"i", "b", "u", "sub", "sup", "style", "math", "mml:math", "DispFormula"})
_BLOCKS = re.compile(r"<(?:p|br|li|list-item)[ />]")
_MAX_DEPTH = 30
_LONGEST_TAG = 1000
_ILLEGAL = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01])"
    "|x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F]));"
)
_AMPERSAND = re.compile(r"&(?!(?:lt|gt|amp|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(\w+;)?")
_BARE_LESS_THAN = re.compile(r"<(?![A-Za-z_/!?])")
_ROOTS = "PubmedArticleSet|MedlineCitationSet|PubmedBookArticleSet|BookDocumentSet|records"


def elements(
    stream: TextStream, reading: Reading, tags: tuple[str, ...], inner_tags: tuple[str, ...] = ()
) -> Iterator[tuple[Element, int]]:
    """
    Each sound element named in `tags`, with its line. Damaged ones are reported.

    `inner_tags` are records only where they stand outside any other.
    """
    for text, line in _Splitter(reading, tags, inner_tags).fragments(stream):
        try:
            element = _parse(text)
        except expat.ExpatError as error:
            place = line + error.lineno - 1
            fault = f"the XML is damaged ({expat.ErrorString(error.code)})"
            try:
                element = _parse(_repair(text))
            except expat.ExpatError:
                reading.skip(f"{fault}, in the record that starts at line {line}", place)
                continue
            reading.warn(f"{fault}; stray characters and entities were kept as text", place)
        yield element, line


class _Splitter:
    """Finds the records in a stream of text, holding no more than one at a time."""

    def __init__(self, reading: Reading, tags: tuple[str, ...], inner: tuple[str, ...]) -> None:
        self._reading = reading
        tag = r"<(/?)({})(?:\s[^<>]{{0,900}}?)?(/?)>"
        self._outside = re.compile(tag.format("|".join((*tags, *inner, _ROOTS))) + "|<!--")
        self._inside = {
            name: re.compile(tag.format("|".join({*tags, name}))) for name in tags + inner
        }
        self._open = ""  # the tag of the record being read, or "!--" in a comment
        self._open_line = self._line = 1
        self._parts: list[str] = []
        self._size = 0
        self._root = ""
        self._adrift = False  # among the closing tags of a record that had no start

    def fragments(self, stream: TextStream) -> Iterator[tuple[str, int]]:
        held = ""
        for piece in chain(stream.pieces(), [""]):
            text, held = held + piece, ""
            # Keep back a tag, or the end of a comment, that the next piece will complete.
            cut = text.rfind("<", -_LONGEST_TAG)
            if cut < 0 or ">" in text[cut:]:
                cut = max(len(text.rstrip("-")), len(text) - 2)
            if piece:
                text, held = text[:cut], text[cut:]
            yield from self._scan(text)
        if self._open:
            what = "comment" if self._open == "!--" else "record"
            self._reading.skip(f"the file is cut short inside this {what}", self._open_line)
        elif self._root:
            cause = f"the file ends before </{self._root}>, so it is cut short; export it again"
            self._reading.report(self._reading.error(cause, self._line))

    def _scan(self, text: str) -> Iterator[tuple[str, int]]:
        start = 0
        while found := self._pattern().search(text, start):
            self._consume(text[start : found.start()])
            start = found.end()
            if self._open == "!--":
                self._open = ""
                continue
            closing, name, empty = found.groups()
            if self._open and closing and name == self._open:
                self._consume(found[0])
                self._open = ""
                if self._size > MAX_RECORD_SIZE:
                    self._reading.skip(TOO_LARGE, self._open_line)
                else:
                    yield "".join(self._parts), self._open_line
                continue
            if self._open:
                self._reading.skip(f"the record has no </{self._open}>", self._open_line)
                self._open = ""
            elif closing and name in self._inside and not self._adrift:
                self._reading.skip(f"</{name}> closes a record that has no start", self._line)
            self._adrift = bool(closing)
            if name is not None and name not in self._inside:
                self._root = "" if closing or empty else name
            elif not closing and not empty:
                self._open, self._open_line = name or "!--", self._line
                self._parts, self._size = [], 0
            self._consume(found[0])
        self._consume(text[start:])

    def _pattern(self) -> re.Pattern[str]:
        if self._open == "!--":
            return re.compile("-->")
        return self._inside[self._open] if self._open else self._outside

    def _consume(self, text: str) -> None:
        self._line += text.count("\n")
        if self._open:
            self._size += len(text)
            if self._size <= MAX_RECORD_SIZE:
                self._parts.append(text)


def _parse(text: str) -> Element:
    # Without namespace processing, since a prefix may be declared outside the record.
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(text, True)
    element = builder.close()
    if "math>" in text:
        for formula in chain(element.iter("mml:math"), element.iter("math")):
            _tighten(formula)
    if _BLOCKS.search(text):
        for block in element.iter():
            if block.tag in ("p", "br", "li", "list-item"):
                block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    return element


def _tighten(formula: Element) -> None:
    """Drop MathML's indentation, and the annotations that repeat the formula in TeX."""
    for part in formula.iter():
        name = part.tag.rpartition(":")[2]
        if name.startswith("annotation"):
            part.clear()
        elif name == "mspace":
            part.text = " "
        elif name != "mtext":
            part.text = (part.text or "").strip(" \t\n")
        if part is not formula:
            part.tail = (part.tail or "").strip()


def _repair(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        characters = html5.get(found[1] or "")
        if characters is None:
            return f"&amp;{found[1] or ''}"
        return "".join(f"&#{ord(character)};" for character in characters)

    return _BARE_LESS_THAN.sub("&lt;", _AMPERSAND.sub(escape, _ILLEGAL.sub(" ", text)))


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
    fields: dict[str, Any] = {f"@{name}": value for name, value in element.items()}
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
