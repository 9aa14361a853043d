"""OpenAlex's works, from its API or its snapshot."""

from __future__ import annotations

from pico_allen.formats.readers.shared.citations import from_inverted_index
from pico_allen.formats.readers.shared.field_table import FieldTable
from pico_allen.formats.readers.shared.json_records import register_source
from pico_allen.record.contract import Json
from pico_allen.record.document import Document

_INDEX = "abstract_inverted_index"

FIELDS = FieldTable(
    title="title display_name",
    abstract="abstract",
    identifier="id",
    pmid="ids/pmid pmid",
    doi="doi ids/doi",
    authors="authorships/author/display_name authorships/raw_author_name",
    year="publication_year publication_date",
    journal="primary_location/source/display_name host_venue/display_name",
    keywords="mesh/descriptor_name keywords/display_name keywords/keyword",
    language="language",
    volume="biblio/volume",
    issue="biblio/issue",
    pages="biblio/first_page",
    last_page="biblio/last_page",
    publication_types="type type_crossref",
)


def _recognises(work: Json) -> bool:
    is_work = str(work.get("id")).startswith("https://openalex.org/W")
    return _INDEX in work or "authorships" in work or (is_work and "abstract" not in work)


def _to_entry(work: Json) -> tuple[Document, Json]:
    # The index would make a column of every word, so `source` has the text in its place.
    fields = {key: value for key, value in work.items() if not key.startswith(_INDEX)}
    fields["abstract"] = from_inverted_index(work.get(_INDEX)) or work.get("abstract")
    retracted = ["Retracted"] if work.get("is_retracted") is True else []
    return FIELDS.to_document(fields, relations=retracted), fields


register_source("openalex-json", _recognises, _to_entry)
