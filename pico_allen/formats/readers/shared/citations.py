"""The tidy fields that every reader makes from a vendor's own."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from pico_allen.formats.readers.shared.languages import best_abstract, english_parts, english_run
from pico_allen.formats.readers.shared.markup import collapse, tidy
from pico_allen.formats.readers.shared.notices import notice_facts
from pico_allen.formats.readers.shared.pagination import Pagination
from pico_allen.record.document import Document
from pico_allen.record.source import Citation

_DOI = re.compile(r"(?<![0-9.])10\.[0-9]{4,9}(?:\.[0-9]+)*/[^\s\"]+")
_DOI_LINK = re.compile(r"https?://(?:dx\.|www\.)?doi\.org/\S+", re.IGNORECASE)
_PMID = re.compile(r"(?:(?:PMID|PUBMED|MEDLINE|NLM)[: ]*)?0*([1-9][0-9]{0,8})(?:\.0)?", re.I)
_MARKED_PMID = re.compile(r"\b(?:PMID:? ?(?:NLM)?|PUBMED |MEDLINE:|NLM)([1-9][0-9]{0,8})\b", re.I)
_PUBMED_LINK = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|europepmc\.org/\w+/MED)"
    r"/([1-9][0-9]{0,8})\b"
)
_YEAR = re.compile(r"(?<![0-9])(1[6-9][0-9]{2}|20[0-9]{2})(?:[01][0-9][0-3][0-9])?(?![0-9])")
_NO_ABSTRACT = re.compile(
    r"\W*(?:n/?a|nan|null|none|no abstracts?(?: is)?(?: available| provided| found)?"
    r"|(?:abstract )?(?:not available|unavailable|available from the publisher))?\W*",
    re.IGNORECASE,
)
_NO_TITLE = re.compile(
    r"\[(?:not available|no title(?: available)?|in process citation)\]\.?", re.I
)
_EBSCO_NOTICE = re.compile(
    r"Copyright of .{1,300}? is the property of .{1,300}? and its content may not be copied"
)
_EBSCO_CREDIT = re.compile(r"\[ABSTRACT FROM (?:AUTHOR|PUBLISHER)\]$")
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ][.\s‐-]*){1,4}|(?:Jr|Sr|2nd|3rd)\.?")


def find_doi(*texts: str) -> str:
    """The first DOI in `texts`, bare and in lower case, or `""`."""
    for text in texts:
        if found := _DOI.search(unquote(text) if "%" in text else text):
            doi = found[0].rstrip(".,;").lower()
            for opening, closing in ("()", "[]", "{}"):
                if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
                    doi = doi[:-1]
            return doi.removesuffix("[doi]")
    return ""


def doi_in_links(*texts: str) -> str:
    """The DOI of the first doi.org link. Other links wrap a DOI in parts of their own."""
    return find_doi(*_DOI_LINK.findall(" ".join(texts)))


def as_pmid(*texts: str) -> str:
    """The first of `texts` that is a PMID as a whole, for fields known to hold one, or `""`."""
    return next((found[1] for text in texts if (found := _PMID.fullmatch(text.strip()))), "")


def marked_pmid(*texts: str) -> str:
    """A number that says that it is a PMID, by a prefix or as a link to PubMed, or `""`."""
    text = "\n".join(texts)
    found = _MARKED_PMID.search(text) or _PUBMED_LINK.search(text)
    return found[1] if found else ""


def pmid_in_notes(*notes: str) -> str:
    """A PMID on a line of its own, as Zotero keeps it. Notes also cite other papers' PMIDs."""
    lines = (tidy(line) for note in notes if "PMID" in note for line in note.split("\n"))
    return as_pmid(*(line for line in lines if line.startswith("PMID")))


def is_medline(*databases: str) -> bool:
    """Whether a record's database is one, and only one, whose accession numbers are PMIDs."""
    name = " ".join(databases).lower()
    if re.search("embase|scopus|cinahl|psyc|proquest|central|cochrane", name):
        return False
    return bool(re.search(r"medline|pubmed|\b(?:nlm|cmedm|mdc|mnh)\b", name))


def find_year(*texts: str) -> int | None:
    """The first year in `texts`."""
    return next((int(found[1]) for text in texts if (found := _YEAR.search(text))), None)


def split_authors(text: str) -> list[str]:
    """The names in one cell or field, whichever way the vendor separates them."""
    for separator in (";", "\n", "//", "|"):
        if separator in text.strip():
            return text.split(separator)
    if ", and " not in text and " and " in text.replace(" AND ", " and "):
        return re.split(" and | AND ", text)
    parts = [part.strip().removeprefix("and ") for part in text.split(",")]
    if len(parts) == 2 and not _INITIALS.fullmatch(parts[0].rpartition(" ")[2]):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and _INITIALS.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def split_keywords(texts: Iterable[str], *, commas: bool = False) -> list[str]:
    """The keywords in `texts`. With `commas`, a comma separates them where nothing else does."""
    keywords = []
    for text in texts:
        parts = re.split(r"[;\n|]", text)
        keywords += re.split(r",(?![^()]{0,200}\))", text) if commas and len(parts) == 1 else parts
    return keywords


def join_abstract(parts: Iterable[str]) -> str:
    """
    One abstract from a repeated field, without repeats, placeholders and vendors' notices, and
    without its translations if it is there in English.
    """
    kept: list[str] = []
    for part in dict.fromkeys(map(tidy, parts)):
        if notice := _EBSCO_NOTICE.search(part):
            part = part[: notice.start()].rstrip()
        if part.endswith("]"):
            part = _EBSCO_CREDIT.sub("", part).rstrip()
        if len(part) > 45 or not _NO_ABSTRACT.fullmatch(part):
            kept.append(part)
    return english_run(" ".join(english_parts(kept)))


def choose_abstract(*fields: Iterable[str]) -> str:
    """`join_abstract` of the first of these fields that is in English, or else that is filled."""
    abstracts = list(map(join_abstract, fields)) or [""]
    return abstracts[best_abstract(abstracts)]


def from_inverted_index(index: object) -> str:
    """The text of which OpenAlex gives each word's positions, or `""` if `index` is not such."""
    if isinstance(index, str) and index.startswith('{"'):
        try:
            index = json.loads(index, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            return ""
    if not isinstance(index, dict):
        return ""
    inner = index.get("InvertedIndex")
    words = {
        int(place): word
        for word, places in (inner if isinstance(inner, dict) else index).items()
        if isinstance(places, list)
        for place in places
        if isinstance(place, int | float) or re.fullmatch("[0-9]{1,9}", str(place))
    }
    return " ".join(words[place] for place in sorted(words))


def best_title(*titles: str) -> str:
    """The first title that is not a placeholder, such as PubMed's "[Not Available]"."""
    filled = list(filter(None, map(tidy, titles))) or [""]
    return next((title for title in filled if not _NO_TITLE.fullmatch(title)), filled[0])


def make_document(
    *,
    title: str,
    abstract: str,
    sections: Sequence[Mapping[str, str | None]] = (),
    own_id: str = "",
    identifier: str = "",
    pmid: str = "",
    doi: str = "",
    authors: Iterable[str] = (),
    year: int | None = None,
    journal: str = "",
    keywords: Iterable[str] = (),
    language: str = "",
    place: Pagination = Pagination(),  # noqa: B008
    publication_types: Iterable[str] = (),
    relations: Iterable[str] = (),
    pmid_version: int = 0,
) -> Document:
    """
    A reader's document. Its id is the user's `own_id`, the PMID, `identifier` or the DOI.
    `relations` are its links to other records, such as "Retraction in", in the source's words.
    """
    types = tuple(filter(None, dict.fromkeys(map(collapse, split_keywords(publication_types)))))
    citation = Citation(
        id=own_id or pmid or collapse(identifier) or doi,
        title=title,
        pmid=pmid,
        doi=doi,
        authors=tuple(filter(None, map(collapse, authors))),
        year=year or "",
        journal=tidy(journal),
        keywords=tuple(filter(None, dict.fromkeys(map(collapse, keywords)))),
        language=collapse(language),
        publication_types=types,
        pmid_version=pmid_version if pmid_version > 1 else 0,
        **place._asdict(),
    )
    document = Document.from_export(citation, abstract, sections)
    if notices := notice_facts(title, (*types, *relations)):
        document.add_facts(notices)
    return document
