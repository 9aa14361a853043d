"""PubMed's XML: efetch results, baseline and update files, books, and old MEDLINE sets."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pico_allen.formats import citations
from pico_allen.formats.reading import BLANK, Entry, Reading, Record
from pico_allen.formats.streams import TextStream
from pico_allen.formats.xml_records import elements, fields_of, text_of

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_CITATIONS = ("MedlineCitation", "BookDocument")
_NO_HEADING = ("", "UNLABELLED", "UNASSIGNED")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The articles and books of a file. Its deletions go to `reading`, in their turn."""
    tags = ("PubmedArticle", "PubmedBookArticle", *_DELETIONS)
    for element, line in elements(stream, reading, tags, _CITATIONS):
        if element.tag in _DELETIONS:
            for pmid in _texts(element, "PMID"):
                reading.delete(pmid)
            continue
        record = _to_record(element)
        if citations.is_blank(record):
            reading.skip(BLANK, line)
        else:
            yield Entry(record, line, fields_of(element))


def _to_record(element: Element) -> Record:
    citation = next((child for child in element if child.tag in _CITATIONS), element)
    article = next(iter(citation.findall("Article")), citation)
    sections = _sections(article)
    record = citations.make_record(
        title=_first(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        abstract=" ".join(str(section["text"]) for section in sections),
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
    if any(section["heading"] for section in sections):
        record["sections"] = sections
    return record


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
