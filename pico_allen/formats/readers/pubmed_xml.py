"""PubMed's XML: efetch results, baseline and update files, books, and old MEDLINE sets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import Element, elements, fields_of, text_of
from pico_allen.record.document import Document
from pico_allen.record.source import Withdrawal
from pico_allen.streams import TextStream

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_CITATIONS = ("MedlineCitation", "BookDocument")
_NO_HEADING = ("", "UNLABELLED", "UNASSIGNED")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry | Withdrawal]:
    """The articles, books and deletions of a file."""
    tags = ("PubmedArticle", "PubmedBookArticle", *_DELETIONS, *_CITATIONS)
    for element, line in elements(stream, reading, tags):
        if element.tag in _DELETIONS:
            yield from map(Withdrawal, _texts(element, "PMID"))
        else:
            yield from reading.unless_blank(_to_document(element), line, fields_of(element))


def _to_document(element: Element) -> Document:
    citation = next((child for child in element if child.tag in _CITATIONS), element)
    article = next(iter(citation.findall("Article")), citation)
    sections = _sections(article)
    return citations.make_document(
        title=_first(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        abstract=" ".join(str(section["text"]) for section in sections),
        sections=sections if any(section["heading"] for section in sections) else (),
        pmid=citations.as_pmid(_first(citation, "PMID")),
        # Not ".//ArticleId": the papers that this one cites have them too.
        doi=citations.find_doi(
            *_texts(element, "*/ArticleIdList/ArticleId[@IdType='doi']"),
            *_texts(article, "ELocationID[@EIdType='doi']"),
        ),
        authors=[
            _name(author)
            for authors in article.findall("AuthorList") or article.findall("Book/AuthorList")
            if authors.get("Type") != "editors"
            for author in authors
        ],
        year=citations.find_year(
            _first(
                article,
                "Journal/JournalIssue/PubDate/Year",
                "Journal/JournalIssue/PubDate/MedlineDate",
                "ArticleDate/Year",
                "ContributionDate/Year",
                "Book/PubDate/Year",
            )
        ),
        journal=_first(article, "Journal/Title", "Journal/ISOAbbreviation", "Book/BookTitle"),
        keywords=_texts(citation, "KeywordList/Keyword")
        + _texts(citation, "MeshHeadingList/MeshHeading/DescriptorName"),
        language="; ".join(_texts(article, "Language")),
    )


def _sections(article: Element) -> list[dict[str, str | None]]:
    sections = []
    for part in article.findall("Abstract/AbstractText"):
        label = citations.collapse(part.get("Label", ""))
        category = part.get("NlmCategory", "")
        heading = label or category
        section = {"heading": None if heading in _NO_HEADING else heading, "text": text_of(part)}
        if category not in _NO_HEADING:
            section["category"] = category
        if section["text"]:
            sections.append(section)
    return sections


def _name(author: Element) -> str:
    given = author.findtext("ForeName") or author.findtext("Initials")
    parts = (author.findtext("LastName"), given, author.findtext("Suffix"))
    return ", ".join(filter(None, parts)) or text_of(author.find("CollectiveName"))


def _texts(element: Element, path: str) -> list[str]:
    return [text_of(found) for found in element.findall(path)]


def _first(element: Element, *paths: str) -> str:
    return next((text for path in paths if (text := text_of(element.find(path)))), "")


register(
    "pubmed-xml",
    read_entries,
    opens=re.compile(
        r"(?=<[A-Za-z?!])(?s:.*?)"
        r"<(?:Pubmed(?:Book)?Article|MedlineCitation|BookDocument|DeleteCitation)"
    ).match,
    signature=r"[ \t]*<(?:PubmedArticle|MedlineCitation)(?:Set)?[ >]",
)
