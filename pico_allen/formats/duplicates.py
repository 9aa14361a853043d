"""Mark records that repeat an earlier one, across files."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any
from zlib import crc32

from pico_allen.formats.citations import as_pmid, find_doi, find_year, tidy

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
# The numbers kept for each first record. Zero stands for unknown.
_FILE, _POSITION, _PMID, _DOI, _TITLE, _AUTHOR = range(6)
_WIDTH = 6
#: How many different studies are remembered under one key.
_MAX_NAMESAKES = 50


class DuplicateFinder:
    """
    Finds repeats by PMID, by DOI, or by title and year (title and abstract, if there is no year).

    Records with different PMIDs or different DOIs are never the same study. Neither are those
    that share only a DOI, as a supplement's conference abstracts do, or only a short title, while
    their first authors differ. Only hashes and ids are kept, never the text.
    """

    def __init__(self) -> None:
        self._studies: dict[int, int] = {}
        self._numbers = array("Q")
        self._ids: list[Any] = []
        self._files: dict[str | None, int] = {}
        self._file_names: list[str | None] = []

    def mark(self, record: dict[str, Any]) -> bool:
        """If `record` repeats one seen before, set its `duplicate_of` and return `True`."""
        pmid = int(as_pmid(str(record.get("pmid") or "")) or 0)
        doi = _hash(find_doi(str(record.get("doi") or "")))
        words = _words(record.get("title"))
        title = _hash("".join(words))
        author = _author_mask(record.get("authors"))
        keys = {"pmid": pmid and _hash(f"pmid {pmid}"), "doi": doi} | _title_keys(record, words)
        keys = {by: key for by, key in keys.items() if key}
        if not keys:
            return False

        match, free_keys = None, []
        for by, key in keys.items():
            # Different studies under one key lie at key, key + 1 and so on.
            for slot in range(key, key + _MAX_NAMESAKES):
                study = self._studies.get(slot)
                if study is None:
                    free_keys.append(slot)
                    break
                known = self._numbers[study * _WIDTH : (study + 1) * _WIDTH]
                weak = known[_TITLE] != title if by == "doi" else by != "pmid" and len(words) < 6
                other_author = author and known[_AUTHOR] and not author & known[_AUTHOR]
                conflict = _differ(pmid, known[_PMID]) or _differ(doi, known[_DOI])
                if not conflict and not (weak and other_author):
                    match = match or (study, by)
                    break

        study = match[0] if match else self._add(record, title, author)
        # A repeat may bring an identifier that the first record lacked.
        start = study * _WIDTH
        self._numbers[start + _PMID] = self._numbers[start + _PMID] or pmid
        self._numbers[start + _DOI] = self._numbers[start + _DOI] or doi
        self._studies.update(dict.fromkeys(free_keys, study))
        if match:
            record["duplicate_of"] = {
                "file": self._file_names[self._numbers[start + _FILE]],
                "position": self._numbers[start + _POSITION] or None,
                "id": self._ids[study],
                "by": match[1],
            }
        return match is not None

    def _add(self, record: dict[str, Any], title: int, author: int) -> int:
        source = record.get("source")
        source = source if isinstance(source, Mapping) else {}
        name, position = source.get("file"), source.get("position")
        name = name if isinstance(name, str) else None
        if name not in self._files:
            self._files[name] = len(self._file_names)
            self._file_names.append(name)
        position = position if isinstance(position, int) and 0 < position < 2**63 else 0
        self._numbers.extend((self._files[name], position, 0, 0, title, author))
        self._ids.append(record.get("id", record.get("pmid")))
        return len(self._ids) - 1


def _title_keys(record: dict[str, Any], words: list[str]) -> dict[str, int]:
    title = "".join(words)
    named = [word for word in words if word not in _GENERIC and not word.isdigit()]
    if not named or (len(words) == 1 and title.isascii()):
        return {}
    if year := find_year(str(record.get("year") or "")):
        return {"title and year": _hash(f"{year} {title}")}
    abstract = record.get("abstract")
    opening = "".join(_words(abstract[:400]))[:200] if isinstance(abstract, str) else ""
    return {"title and abstract": _hash(f"{title} {opening}")} if opening else {}


def _words(text: object) -> list[str]:
    """The words of `text` without case, accents, markup or punctuation."""
    if not isinstance(text, str):
        return []
    text = tidy(text).casefold()
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text)


def _author_mask(authors: object) -> int:
    """A bit for each word of the first author's name, whose order and initials vary by vendor."""
    name = authors[0] if isinstance(authors, list) and authors else None
    return sum({1 << crc32(word.encode()) % 64 for word in _words(name) if len(word) > 1})


def _hash(text: str) -> int:
    data = text.encode("utf-8", "replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) if data else 0


def _differ(one: int, other: int) -> bool:
    return bool(one and other and one != other)
