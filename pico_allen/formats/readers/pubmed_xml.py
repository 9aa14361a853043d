"""PubMed's XML: efetch results, baseline and update files, books, and old MEDLINE sets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.languages import best_abstract
from pico_allen.formats.readers.shared.markup import Section, tidy
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import Element, elements, fields_of, text_of
from pico_allen.record.document import Document
from pico_allen.record.source import Withdrawal
from pico_allen.streams import TextStream

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_CITATIONS = ("MedlineCitation", "BookDocument")
_TITLES = ("ArticleTitle", "VernacularTitle", "Book/BookTitle")
_NO_HEADING = ("", "UNLABELLED", "UNASSIGNED")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry | Withdrawal]:
    """The articles, books and deletions of a file."""
    return newest_first(_entries(stream, reading))


def newest_first(items: Iterable[Entry | Withdrawal]) -> Iterator[Entry | Withdrawal]:
    """PubMed lists the versions of a PMID oldest first, but the first is taken as the original."""
    versions: list[Entry] = []

    def settled() -> list[Entry]:
        return sorted(versions, key=lambda entry: -entry.document.citation.pmid_version)

    try:
        for item in items:
            pmid = item.document.citation.pmid if isinstance(item, Entry) else ""
            if versions and (pmid != versions[0].document.citation.pmid or len(versions) > 50):
                yield from settled()
                versions = []
            if isinstance(item, Entry) and pmid:
                versions.append(item)
            else:
                yield item
    except InputError:
        yield from settled()
        raise
    yield from settled()


def _entries(stream: TextStream, reading: Reading) -> Iterator[Entry | Withdrawal]:
    tags = ("PubmedArticle", "PubmedBookArticle", *_DELETIONS, *_CITATIONS)
    for element, line in elements(stream, reading, tags):
        if element.tag in _DELETIONS:
            yield from map(Withdrawal, _texts(element, "PMID"))
        else:
            yield from reading.unless_blank(_to_document(element), line, fields_of(element))


def _to_document(element: Element) -> Document:
    citation = next((child for child in element if child.tag in _CITATIONS), element)
    article = next(iter(citation.findall("Article")), citation)
    sections = _best_sections(article, citation)
    version = "".join(citation.xpath("PMID[1]/@Version"))
    book = ["Book Chapter" if _first(article, "ArticleTitle") else "Book"]
    return citations.make_document(
        title=citations.best_title(*(_first(article, path) for path in _TITLES)),
        abstract=_joined(sections),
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
        place=pagination(
            _first(article, "Journal/JournalIssue/Volume"),
            _first(article, "Journal/JournalIssue/Issue"),
            _first(article, "Pagination/MedlinePgn", "Pagination/StartPage"),
            _first(article, "Pagination/EndPage"),
        ),
        publication_types=_texts(article, "PublicationTypeList/PublicationType")
        + _texts(citation, "PublicationType")
        + (book if citation.tag == "BookDocument" else []),
        relations=citation.xpath("CommentsCorrectionsList/CommentsCorrections/@RefType"),
        pmid_version=int(version[:4]) if version.isdecimal() else 0,
    )


def _best_sections(article: Element, citation: Element) -> list[Section]:
    """The abstract, or another if that one is missing or not in English."""
    others = sorted(
        citation.findall("OtherAbstract"),
        key=lambda other: (other.get("Language", "eng") != "eng", "plain" in other.get("Type", "")),
    )
    candidates = [_sections(each) for each in (*article.findall("Abstract"), *others)] or [[]]
    return candidates[best_abstract(list(map(_joined, candidates)))]


def _joined(sections: list[Section]) -> str:
    return " ".join(str(section["text"]) for section in sections)


def _sections(abstract: Element) -> list[Section]:
    sections = []
    for part in abstract.findall("AbstractText"):
        label = citations.collapse(part.get("Label", ""))
        category = part.get("NlmCategory", "")
        heading = label or category
        section: Section = {"heading": None if heading in _NO_HEADING else heading}
        # Under a heading, "None." is an answer, and not a placeholder for the abstract.
        text = text_of(part)
        section["text"] = tidy(text) if section["heading"] else citations.join_abstract([text])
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
