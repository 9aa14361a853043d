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
        self._ids: dict[str | None, int] = {}
        self._keys: dict[str, int] = {}
        self._owners: dict[int, int] = {}
        self._sizes: list[int] = []

    def add(self, abstract: Abstract) -> None:
        """Remember `abstract`."""
        if (identifier := _comparable_id(abstract)) is not None:
            self._ids.setdefault(identifier, len(self._sizes))
        if (key := text_key(abstract)) != _NO_TEXT:
            self._keys.setdefault(key, len(self._sizes))
        stretches = _stretches(abstract)
        for stretch in stretches:
            self._owners.setdefault(stretch, len(self._sizes))
        self._sizes.append(len(stretches))

    def __contains__(self, abstract: Abstract) -> bool:
        return self.find(abstract) is not None

    def find(self, abstract: Abstract) -> int | None:
        """Which of the abstracts that were added, counting from 0, this is a copy of."""
        if (identifier := _comparable_id(abstract)) in self._ids:
            return self._ids[identifier]
        if (key := text_key(abstract)) in self._keys:
            return self._keys[key]
        stretches = _stretches(abstract)
        shared = Counter(self._owners[stretch] for stretch in stretches if stretch in self._owners)
        copied = (
            owner
            for owner, count in shared.items()
            if count >= 2 and 2 * count >= min(len(stretches), self._sizes[owner])
        )
        return min(copied, default=None)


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
