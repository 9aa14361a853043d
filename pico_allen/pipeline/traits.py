"""The details by which a study is known again, freed of each database's way of writing them."""

from __future__ import annotations

import json
import re
import string
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from pico_allen.formats.readers.shared.citations import as_pmid, find_doi, tidy
from pico_allen.record.document import Document
from pico_allen.record.source import as_text

# A title made only of these words names a kind of article, not a study.
_GENERIC = frozenset(
    """a an and the of on to from for in this s re reply replies response responds respond author
    authors editor editors editorial editorials letter letters comment comments commentary erratum
    errata correction corrections corrigendum retraction retracted notice introduction preface
    foreword discussion conclusion conclusions summary abstract abstracts poster posters oral
    presentation presentations session sessions proceedings news note notes brief book books review
    reviews case report reports issue highlights index contents untitled no not title available
    unknown invited guest correspondence obituary memoriam announcement announcements message
    president update board front back matter cover image images month quiz page patient patients
    research article clinical original study trial randomized randomised controlled systematic
    meta analysis""".split()  # noqa: SIM905
)
_NOT_NAMES = frozenset(
    """and et al jr sr nd rd de van der den von la le del di da dos el anonymous anon unknown no
    not author authors listed available name the of for group study""".split()  # noqa: SIM905
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa"}
_FOLDS = str.maketrans(
    {letter: f" {name} " for letter, name in _GREEK.items()}
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "®": " ", "™": " "}
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NAME = re.compile(r"[^\W\d_]{2,}[0-9]*")
# What Ovid, EBSCO and others add to a title.
_TITLE_NOTES = re.compile(
    r"""(?=[\[(])(?<=.{10})(?:
        \[(?: review | \d+\ refs | references | abstract | letter | editorial | corrected
            | (?:see\ )?comments? | in\ process\ citation | with\ consumer\ summary
            | article\ in\ \w+ | \w+(?:ish|ese|an) | french | dutch | czech | greek | hebrew )\]
        | \[(?:published\ )?(?:erratum|errata|correction)\ appears?\b.*
        | \[(?:reprint|retraction|summary\ for\ patients)\ in\b.*
        | \((?: author'?s\ transl | (?:structured|provisional)\ abstract | brief\ record )\)
    ) | \((?:r|tm)\)""",
    re.IGNORECASE | re.VERBOSE,
)
# What two spellings of a title most often differ in.
_INCONSTANT = re.compile(r"\b(?:the|an?|and|of|in)\b|[aeiouysz ]")
_DETAILS = {
    "volume": ("volume", "vl", "vi", "vo", "vol", "%v"),
    "issue": ("issue", "number", "ip", "is", "%n"),
    "pages": (
        *("pages", "pg", "medlinepgn", "pagination", "page", "pagestart", "startpage"),
        *("firstpage", "bp", "sp", "%p"),
    ),
    "last page": ("pageend", "endpage", "lastpage", "ep"),
}
_DETAIL_OF = {name: detail for detail, names in _DETAILS.items() for name in names}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"\b(?:{'|'.join(_MONTHS)})\b")
_OPENING = 300
_PUNCTUATION = dict.fromkeys(map(ord, string.punctuation + "‐‑–—‘’“”·"), " ")
# PubMed gave out its first million numbers to papers of the 1970s.
_LIKE_A_ROW_NUMBER = 1_000_000


class Traits(NamedTuple):
    """
    A record's details in lower case, without accents or punctuation. Empty stands for unknown.

    # Parameters

    from_table : `bool`
        Whether its PMID came from a column, which may really hold something else.
    named : `bool`
        Whether the title says more than "Reply" does.
    authors : `str`
        The first authors' names, without initials.
    first_page, last_page : `int`
    dated_pages : `bool`
        Whether a spreadsheet has turned the pages into a date, which loses their order.
    opening : `str`
        The first whole words of the abstract.
    text, place : `int`
        Hashes that find a record with few details again: of all its text, and of where it lay.
    """

    pmid: int
    from_table: bool
    doi: str
    title: str
    named: bool
    authors: str
    year: int
    journal: str
    volume: int
    issue: int
    first_page: int
    last_page: int
    dated_pages: bool
    opening: str
    text: int
    place: int

    @property
    def doubtful_pmid(self) -> bool:
        """Whether its PMID looks more like a row number, or a 1 for yes."""
        return self.from_table and 0 < self.pmid < _LIKE_A_ROW_NUMBER

    def pack(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    def keys(self) -> set[int]:
        """
        Its blocks: only records that share one are compared. A key that thousands may share has
        narrower ones beside it. A PMID is its own key.
        """
        title, author = self.title.replace(" ", ""), self.authors.partition(" ")[0]
        skeleton = _INCONSTANT.sub("", self.title) or title
        start, end, page = skeleton[:14], skeleton[-14:], self.first_page
        parts = [
            ("doi", self.doi),
            ("doi and title", self.doi, title),
            ("title", title),
            ("title and more", title, f"{author} {self.year} {self.opening[:60] * (not author)}"),
            ("start", start, author),
            ("end", end, author or self.year),
            ("page", page, author, f"{self.volume or self.year} "),
            ("pages", page, self.last_page, self.volume, self.year),
            ("opening", self.opening[:100]),
        ]
        keys = {short_hash(repr(part)) for part in parts if all(part)}
        return (keys | {self.pmid, self.text, self.place}) - {0}


@lru_cache(maxsize=4096)
def unpack(packed: str) -> Traits:
    """The traits that `Traits.pack` gave this for."""
    return Traits(*json.loads(packed))


def describe(document: Document, pmid: str = "", doi: str = "") -> Traits:
    """A document's traits. `pmid` and `doi` fill in for its own."""
    citation, source = document.citation, document.source
    title = _words(_TITLE_NOTES.sub(" ", tidy(citation.title[:1000])))
    named = any(word not in _GENERIC and not word.isdigit() for word in title)
    number = int(as_pmid(citation.pmid, pmid) or 0)
    details = {"volume": citation.volume, "issue": citation.issue, "pages": citation.pages}
    if source and not any(details.values()):  # Records stored by earlier releases have no more.
        details = _details(source.flat_fields(), source.format)
    details = {name: text[:80].strip().lower() for name, text in details.items()}
    pages = f"{details.get('pages', '')}-{details.get('last page', '')}"
    year = citation.year_number
    # Exports number their rows, and JSONL ids may repeat, so an id never counts alone.
    name, place = str(citation.id), (source.file, source.position) if source else None
    abstract = "" if name and named else " ".join(document.abstract.split())
    rest = abstract or (name and named) or [citation.authors, citation.journal, place]
    has_place = name and source and source.file not in (None, "standard input")
    return Traits(
        number,
        bool(source and source.is_table),
        find_doi(citation.doi, doi) or _odd_doi(citation.doi),
        " ".join(title),
        named,
        _names(citation.authors),
        year or 0,
        _journal(citation.journal[:200]),
        _number(details.get("volume", "")),
        _number(details.get("issue", "")),
        *_pages(pages),
        _opening(document.abstract),
        short_hash(repr([name, title, year, rest])),
        short_hash(repr([name, place])) if has_place else 0,
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _opening(abstract: str) -> str:
    words = _plain(abstract[:_OPENING]).translate(_PUNCTUATION).split()
    return " ".join(words[:-1] if abstract[_OPENING:] and words[1:] else words)


@lru_cache(maxsize=4096)
def _journal(name: str) -> str:
    return " ".join(_words(name)[:12])


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKD", text.translate(_FOLDS)).casefold().translate(_FOLDS)
    return re.sub("[\u0300-\u036f]", "", folded)


def _names(authors: tuple[str, ...]) -> str:
    return " ".join([name for author in authors[:12] for name in _names_in(author[:300])][:24])


@lru_cache(maxsize=1 << 15)
def _names_in(author: str) -> list[str]:
    words = _NAME.findall(unicodedata.normalize("NFC", author).replace("'", ""))
    # "JK" is two initials, unless it stands first in a name that is all capitals.
    names = (
        _plain(word).replace(" ", "")
        for place, word in enumerate(words)
        if not (len(word) <= 3 and word.isupper() and (place or not author.isupper()))
    )
    return [name for name in names if name not in _NOT_NAMES]


@lru_cache(maxsize=4096)
def _detail_of(name: str) -> str | None:
    return _DETAIL_OF.get(re.sub(r".*[/.](?=.)|[ _.-]", "", name.lower()))


def _details(fields: Mapping[str, Any], file_format: str | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in fields.items():
        # In MEDLINE and in Ovid's exports, IS is the ISSN.
        is_issn = name == "IS" and file_format in ("medline", "ovid-tagged")
        if (detail := _detail_of(name)) and not is_issn and not found.get(detail):
            found[detail] = as_text(value)
    return found


def _number(text: str) -> int:
    """The number that a volume or an issue starts with. "Suppl 1" and a stray "1)" have none."""
    found = re.match(r"(?:vol\w*\.? ?|no\.? ?)?([0-9]{1,6})(?![0-9)])", text)
    return int(found[1]) if found else 0


def _pages(text: str) -> tuple[int, int, bool]:
    dated = _MONTH.search(text)
    if dated:
        text = text.replace(dated[0], str(_MONTHS.index(dated[0]) + 1))
    numbers = re.findall("[0-9]{1,12}", text)
    if not numbers or (dated and len(numbers) != 2):
        return 0, 0, False
    first, last = numbers[0], numbers[1] if numbers[1:] else ""
    if re.match("[a-z]+-[0-9]+-?$", text):  # Ovid's "Suppl-89" has lost its first page.
        return 0, int(first), False
    if last and not dated:  # 472-80
        last = first[: max(0, len(first) - len(last))] + last
    return int(first), int(last or 0), bool(dated)


def _odd_doi(text: str) -> str:
    found = re.search(r"10\.[0-9.]+/[!-~]+", text.lower())
    return found[0].rstrip(".") if found else ""


def short_hash(text: str) -> int:
    """63 bits, which fit SQLite's integers."""
    digest = blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
