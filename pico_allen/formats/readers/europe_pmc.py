"""Europe PMC's search results, as JSON or as XML, which have the same fields."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.readers.shared.citations import split_authors
from pico_allen.formats.readers.shared.field_table import FieldTable, texts
from pico_allen.formats.readers.shared.json_records import register_source
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import elements, fields_of, has_element
from pico_allen.record.contract import Json
from pico_allen.record.document import Document
from pico_allen.streams import TextStream

FIELDS = FieldTable(
    title="title",
    abstract="abstractText",
    identifier="id",
    pmid="pmid",
    doi="doi",
    authors="authorList/author",
    year="pubYear journalInfo/yearOfPublication firstPublicationDate",
    journal="journalInfo/journal/title journalTitle bookOrReportDetails/publisher",
    keywords="keywordList/keyword meshHeadingList/meshHeading/descriptorName",
    language="language",
    volume="journalInfo/volume journalVolume",
    issue="journalInfo/issue issue",
    pages="pageInfo",
    publication_types="pubTypeList/pubType pubType",
    relations="commentCorrectionList/commentCorrection/type",
)
_MARKS = {"abstractText", "authorString", "pubYear", "journalInfo", "inEPMC", "pubTypeList"}


def _recognises(result: Json) -> bool:
    if "abstract" in result or "text" in result:
        return False
    is_sourced = "id" in result and result.get("source") in ("MED", "PMC", "PPR", "AGR", "CBA")
    return is_sourced or len(result.keys() & _MARKS) > 1


def _to_entry(result: Json) -> tuple[Document, Json]:
    document = FIELDS.to_document(
        result,
        authors=[
            name
            for text in texts(result, "authorString")
            for name in split_authors(text.rstrip("."))
        ],
        pmid=texts(result, "id") if result.get("source") == "MED" else (),
    )
    return document, result


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The results of an XML response."""
    for element, line in elements(stream, reading, ("result",)):
        document, fields = _to_entry(fields_of(element))
        yield from reading.unless_blank(document, line, fields)


register_source("europe-pmc-json", _recognises, _to_entry)
register("europe-pmc-xml", read_entries, opens=has_element("resultList"))
