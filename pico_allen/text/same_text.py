"""Recognising the same abstract in different corpora."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter

from pico_allen.text.abstract import Abstract

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_BRACKET_TOKENS = re.compile(r"-[LR][RSC]B-")
_WINDOW = 60
_SHORTEST_PMID = 5
_NO_TEXT = hashlib.md5(b"", usedforsecurity=False).hexdigest()


def text_key(abstract: Abstract) -> str:
    """
    A digest of the abstract's letters, the same whatever its case, tokenisation, numbers,
    headings and boilerplate, and whether or not its text starts with its title.
    """
    return hashlib.md5(_letters_of(abstract).encode(), usedforsecurity=False).hexdigest()


class OverlapIndex:
    """
    A set of abstracts that finds one again by its id or by its text.

    The texts need not be equal. They match if at least half of the shorter one's sentences, and at
    least two, open with the same letters as a sentence of the other. So a leading title or a cut
    ending does not hide a copy, and one stock sentence does not make one.

    Ids of fewer than five digits are row numbers or placeholders, and are not compared.
    """

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._keys: set[str] = set()
        self._owners: dict[int, int] = {}
        self._sizes: list[int] = []

    def add(self, abstract: Abstract) -> None:
        """Remember `abstract`."""
        if (identifier := _comparable_id(abstract)) is not None:
            self._ids.add(identifier)
        if (key := text_key(abstract)) != _NO_TEXT:
            self._keys.add(key)
        stretches = _stretches(abstract)
        for stretch in stretches:
            self._owners.setdefault(stretch, len(self._sizes))
        self._sizes.append(len(stretches))

    def __contains__(self, abstract: Abstract) -> bool:
        if _comparable_id(abstract) in self._ids or text_key(abstract) in self._keys:
            return True
        stretches = _stretches(abstract)
        shared = Counter(self._owners[stretch] for stretch in stretches if stretch in self._owners)
        return any(
            count >= 2 and 2 * count >= min(len(stretches), self._sizes[owner])
            for owner, count in shared.items()
        )


def _comparable_id(abstract: Abstract) -> str | None:
    identifier = (abstract.id or "").strip()
    is_row_number = identifier.isdigit() and len(identifier) < _SHORTEST_PMID
    return None if is_row_number else identifier or None


def _letters(text: str) -> str:
    text = _BRACKET_TOKENS.sub("", text)
    if text.isascii():
        return text.lower().encode().translate(None, _ASCII_NOT_LETTERS).decode()
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text).lower())


def _letters_of(abstract: Abstract) -> str:
    letters = _letters(" ".join(abstract.bodies()))
    return letters.removeprefix(_letters(abstract.title)) or letters


def _stretches(abstract: Abstract) -> set[int]:
    sentences = (_letters(body) for body in abstract.bodies())
    return {hash(letters[:_WINDOW]) for letters in sentences if len(letters) >= _WINDOW // 2}
