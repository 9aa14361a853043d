"""Semantic Scholar's papers, from its API or its data sets."""

from __future__ import annotations

from pico_allen.formats.readers.shared.field_table import FieldTable
from pico_allen.formats.readers.shared.json_records import register_source

FIELDS = FieldTable(
    title="title",
    abstract="abstract",
    identifier="paperId corpusId corpusid",
    pmid="externalIds/PubMed externalids/PubMed openaccessinfo/externalids/PubMed",
    doi="externalIds/DOI externalids/DOI openaccessinfo/externalids/DOI doi",
    authors="authors",
    year="year publicationDate publicationdate",
    journal="journal/name publicationVenue/name venue",
    volume="journal/volume",
    pages="journal/pages",
    publication_types="publicationTypes publicationtypes",
)

register_source(
    "semantic-scholar-json",
    lambda paper: (
        ("paperId" in paper or "corpusid" in paper or "externalIds" in paper)
        # A user's own table may borrow the name of the id.
        and "id" not in paper
        and ("abstract" in paper or ("title" in paper and "text" not in paper))
    ),
    lambda paper: (FIELDS.to_document(paper), paper),
)
