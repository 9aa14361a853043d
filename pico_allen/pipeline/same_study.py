"""
The one rule for whether two records are the same study, for `label`, `index` and the page.

In doubt they are not: a study listed twice is a nuisance, but one overwritten is lost.
"""

from __future__ import annotations

import json
import re
import struct
import unicodedata
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

from pico_allen.formats.readers.shared.citations import as_pmid, find_doi, tidy
from pico_allen.record.document import Document

#: How many different studies are compared under one key.
MOST_NAMESAKES = 50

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
_WORD = re.compile(r"[^\W_]+")
_PACKING = struct.Struct("<4Q16s16s")
# A title of fewer words than this is too common to stand without its author.
_TELLING_TITLE = 6


class Traits(NamedTuple):
    """
    What is remembered of a study: hashes, never its text. Zero stands for unknown.

    The last three have a bit for each word of the first author, the title and the abstract's start.
    """

    pmid: int
    doi: int
    title: int
    author: int
    title_words: int
    opening_words: int

    def pack(self) -> bytes:
        return _PACKING.pack(*self[:4], *(words.to_bytes(16) for words in self[4:]))

    @classmethod
    def unpack(cls, data: bytes) -> Traits:
        *numbers, title, opening = _PACKING.unpack(data)
        return cls._make([*numbers, int.from_bytes(title), int.from_bytes(opening)])

    def filled_from(self, other: Traits) -> Traits:
        """These traits, with those that a later copy brings and the first lacked."""
        return Traits(*(ours or theirs for ours, theirs in zip(self, other, strict=True)))


class Match(NamedTuple):
    """An earlier study, and the kind of key that found it."""

    study: int
    traits: Traits
    by: str


def describe(document: Document, pmid: str = "", doi: str = "") -> tuple[Traits, dict[str, int]]:
    """A labelled document's traits, and its keys by kind. `pmid` and `doi` fill in for its own."""
    citation, source = document.citation, document.source
    title, opening = _words(citation.title), _words(document.abstract[:400])
    author = [word for word in _words("".join(citation.authors[:1])) if len(word) > 1]
    traits = Traits(
        int(as_pmid(citation.pmid, pmid) or 0),
        _hash(find_doi(citation.doi, doi) or _odd_doi(citation.doi)),
        _hash("".join(title)),
        _bits(author, 64),
        _bits(title, 128),
        _bits(opening[:40], 128),
    )
    keys = {"pmid": traits.pmid, "doi": traits.doi}
    named = any(word not in _GENERIC and not word.isdigit() for word in title)
    if named and not (len(title) == 1 and title[0].isascii()):
        if year := citation.year_number:
            keys["title and year"] = _hash(f"{year} {traits.title}")
        elif opening:
            keys["title and abstract"] = _hash(f"{traits.title} {''.join(opening)[:200]}")
    if not traits.pmid:
        # Exports number their rows, and JSONL ids may repeat, so an id never counts alone.
        name, place = str(citation.id), (source.file, source.position) if source else None
        abstract = "" if name and named else " ".join(document.abstract.split())
        rest = abstract or (name and named) or [citation.authors, citation.journal, place]
        keys["text"] = _hash(json.dumps([name, title, citation.year_number, rest]))
        if name and source and source.file not in (None, "standard input"):
            keys["place"] = _hash(json.dumps([name, place]))
    return traits, {by: key for by, key in keys.items() if key}


def find_study(
    traits: Traits, keys: dict[str, int], under: Callable[[int], Iterable[tuple[int, Traits]]]
) -> Match | None:
    """The study that a record repeats, where `under(key)` gives the earlier ones with that key."""
    for by, key in keys.items():
        for study, known in under(key):
            if _is_same(by, traits, known):
                return Match(study, known, by)
    return None


def _is_same(by: str, ours: Traits, theirs: Traits) -> bool:
    other_doi = _differ(ours.doi, theirs.doi)
    other_title = _differ(ours.title, theirs.title)
    other_author = bool(ours.author and theirs.author and not ours.author & theirs.author)
    like_opening = _alike(ours.opening_words, theirs.opening_words)
    alike = like_opening or _alike(ours.title_words, theirs.title_words)
    if by == "pmid":  # A column of row numbers may have been taken for PMIDs.
        return alike or not (other_title and (other_doi or other_author))
    if other_doi or _differ(ours.pmid, theirs.pmid):
        return False
    if by == "doi":  # A supplement's conference abstracts may all bear its DOI.
        return not other_title or (alike and not other_author)
    if by == "place":  # A new export may take an old one's file name.
        return alike
    return not other_author or (like_opening and ours.title_words.bit_count() >= _TELLING_TITLE)


def _alike(ours: int, theirs: int) -> bool:
    """Whether three quarters of two texts' words are shared, or one holds all the other's."""
    shared, fewer = (ours & theirs).bit_count(), min(ours.bit_count(), theirs.bit_count())
    return fewer > 0 and (4 * shared >= 3 * (ours | theirs).bit_count() or shared == fewer > 3)


def _differ(ours: int, theirs: int) -> bool:
    return bool(ours and theirs and ours != theirs)


def _odd_doi(text: str) -> str:
    found = re.search(r"10\.[0-9.]+/[!-~]+", text.lower())
    return found[0].rstrip(".") if found else ""


def _words(text: str) -> list[str]:
    """The words of `text` without case, accents, markup or punctuation."""
    text = tidy(text).casefold()
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text)


def _bits(words: list[str], size: int) -> int:
    return sum({1 << crc32(word.encode()) % size for word in words})


def _hash(text: str) -> int:
    """62 bits, which fit SQLite's integers and lie far above any PMID."""
    digest = blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 2 | 1 << 61 if text else 0
