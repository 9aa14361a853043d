"""PubTator's text format, and BioC, in which it also exports. Annotations are not abstracts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.field_table import texts, values
from pico_allen.formats.readers.shared.json_records import register_source
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import elements, fields_of, has_element
from pico_allen.record.contract import Json
from pico_allen.record.document import Document
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

_PASSAGE = re.compile(r"\s*([\w.-]{1,40})\s?\|([ta])\|(.*)")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """A record is a title line, an abstract line and annotations, which all start with its id."""
    name, start, size = "", 0, 0
    fields: dict[str, list[str]] = {}
    for number, line in reading.lines(stream):
        found = _PASSAGE.match(line)
        if found and (found[1] != name or found[2] in fields):
            yield from _entry(name, fields, start, reading)
            name, start, size, fields = found[1], number, 0, {}
        size += len(line)
        if found:
            fields[found[2]] = [found[3].strip()]
        elif not name or not line.strip() or size > MAX_RECORD_SIZE:
            continue
        elif re.match(rf"{re.escape(name)}\s", line):
            fields.setdefault("annotations", []).append(line[len(name) :].strip())
        else:
            reading.warn("the line is no title, abstract or annotation, and was not read", number)
    yield from _entry(name, fields, start, reading)


def _entry(name: str, fields: dict[str, list[str]], line: int, reading: Reading) -> Iterator[Entry]:
    if fields:
        yield Entry(_document(name, "", fields.get("t", []), fields.get("a", [])), line, fields)


def _document(name: str, pmid: str, titles: list[str], abstract: list[str]) -> Document:
    return citations.make_document(
        title=citations.best_title(*titles),
        abstract=citations.join_abstract(abstract),
        identifier=name,
        pmid=citations.as_pmid(pmid or name),
    )


def _from_bioc(record: Json) -> tuple[Document, Json]:
    titles, abstract, pmids = [], [], texts(record, "pmid")
    for passage in values(record, "passages passage"):
        kind = " ".join(texts(passage, "infons/type infon[@key=type]")).lower()
        text = " ".join(texts(passage, "text") or texts(passage, "sentences/text sentence/text"))
        if kind == "front":  # A whole article, whose id is PMC's and not a PMID.
            pmids += [*texts(passage, "infons/article-id_pmid infon[@key=article-id_pmid]"), "none"]
        if kind in ("title", "front"):
            titles.append(text)
        elif kind.startswith("abstract"):
            abstract.append(f"<title>{text}</title>" if "title" in kind else text)
    name, pmid = (next(iter(each), "") for each in (texts(record, "id"), pmids))
    fields = {key: value for key, value in record.items() if not key.startswith("passage")}
    return _document(name, pmid, titles, [" ".join(abstract)]), fields


def _read_bioc_xml(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    for element, line in elements(stream, reading, ("document",)):
        document, fields = _from_bioc(fields_of(element))
        yield from reading.unless_blank(document, line, fields)


register("pubtator", read_entries, signature=r"[ \t]*[\w.-]{1,40} ?\|t\|")
register("bioc-xml", _read_bioc_xml, opens=has_element("passage"))
register_source("bioc-json", lambda r: "passages" in r and values(r, "passages/infons"), _from_bioc)
