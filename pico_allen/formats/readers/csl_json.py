"""CSL-JSON, as Zotero and doi.org give it, and Crossref's works, which extend it."""

from __future__ import annotations

from pico_allen.formats.readers.shared.citations import pmid_in_notes, split_keywords
from pico_allen.formats.readers.shared.field_table import FieldTable, texts, values
from pico_allen.formats.readers.shared.json_records import register_source
from pico_allen.record.contract import Json
from pico_allen.record.document import Document

FIELDS = FieldTable(
    title="title original-title",
    abstract="abstract",
    identifier="id",
    pmid="PMID",
    doi="DOI",
    authors="author",
    year="issued/date-parts issued/raw issued/literal issued published/date-parts "
    "published-print/date-parts published-online/date-parts posted/date-parts",
    journal="container-title event-title event/name institution/name",
    keywords="subject",
    language="language",
    volume="volume",
    issue="issue",
    pages="page page-first article-number",
    publication_types="type",
)


def _is_crossref(work: Json) -> bool:
    marked = not work.keys().isdisjoint(("member", "deposited", "is-referenced-by-count"))
    listed = any(isinstance(work.get(key), list) for key in ("title", "container-title"))
    in_jats = str(work.get("abstract")).startswith("<jats:")
    return (in_jats and listed) or ("DOI" in work and (marked or listed or in_jats))


def _is_csl(item: Json) -> bool:
    if "container-title" in item or isinstance(item.get("issued"), dict):
        return True
    is_typed = item.get("type") in ("article-journal", "paper-conference")
    return is_typed or ("author" in item and bool(values(item, "author/family author/literal")))


def _to_entry(item: Json) -> tuple[Document, Json]:
    titles, subtitles = texts(item, "title"), texts(item, "subtitle")
    is_apart = titles and subtitles and subtitles[0].lower() not in titles[0].lower()
    # A publisher may mark a paper itself as its own retraction.
    doi = str(item.get("DOI")).lower()
    updates = values(item, "update-to")
    own = [each for each in updates if [name.lower() for name in texts(each, "DOI")] == [doi]]
    suffered = texts(values(item, "updated-by") + own, "type")
    document = FIELDS.to_document(
        item,
        title=[f"{titles[0].rstrip(':')}: {subtitles[0]}"] if is_apart else (),
        pmid=[pmid_in_notes(*texts(item, "note"))],
        keywords=split_keywords(texts(item, "keyword"), commas=True),
        relations=[f"{kind} in" for kind in suffered]
        + texts([each for each in updates if each not in own], "type"),
    )
    return document, item


register_source("crossref-json", _is_crossref, _to_entry)
register_source("csl-json", lambda item: _is_csl(item) and not _is_crossref(item), _to_entry)
