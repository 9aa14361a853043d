"""Which labels an author's heading allows."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError

BUILT_IN_MAPS = ("roles", "pico", "nicta", "csabstruct")

_VERSION = 1
_TABLES = ("headings", "keywords", "alone")
_WORD = re.compile(r"[^\W_]+|\*")
_IGNORED = re.compile(r"\(E?S\)|['’]")

_Words = tuple[str, ...]
_Labels = frozenset[str] | None


class HeadingMap:
    """
    Maps a heading to the labels that its section may take.

    Case, punctuation and plurals do not matter. A heading is looked up in `headings` first.
    Otherwise it must consist of `keywords` and `fillers` alone, and it allows the labels of all
    its keywords, taking the longest at each word. Any other heading sets no constraint.

    # Parameters

    labels : `Sequence[str]`
        The scheme's labels.
    headings : `Mapping[str, Any]`, optional
        For each whole heading a label, a list of labels, or `None` for no constraint.
    keywords : `Mapping[str, Any]`, optional
        The same for words and phrases within headings. A final `*` stands for any further words.
    fillers : `Sequence[str]`, optional
        Words that change nothing, such as "MAIN".
    alone : `Mapping[str, Any]`, optional
        Wider labels for a heading when no other heading in the abstract allows any of them. Some
        journals put all of the methods under DESIGN. Only `labels_for_sections` uses this.
    """

    def __init__(
        self,
        labels: Sequence[str],
        headings: Mapping[str, Any] | None = None,
        keywords: Mapping[str, Any] | None = None,
        fillers: Sequence[str] = (),
        alone: Mapping[str, Any] | None = None,
    ) -> None:
        self.labels = _strings(labels, "labels")
        if not self.labels:
            raise InputError('a heading map needs "labels", the list of the labels of its scheme')
        self._fillers = _strings(fillers, "fillers")
        self._filler_words = {word for filler in self._fillers for word in _words(filler)}
        self._tables = {
            name: self._checked(table, name)
            for name, table in zip(_TABLES, (headings, keywords, alone), strict=True)
        }
        self._headings, self._keywords, self._alone = (
            {_words(key): None if value is None else frozenset(value) for key, value in t.items()}
            for t in self._tables.values()
        )
        self._longest_keyword = max(map(len, self._keywords), default=0)
        self._found: dict[str, tuple[bool, _Labels]] = {}

    @classmethod
    def load(cls, source: str | os.PathLike[str] | Mapping[str, Any] | HeadingMap) -> HeadingMap:
        """The map with a built-in name, in a JSON file, or in the form that `to_dict` gives."""
        if isinstance(source, HeadingMap):
            return source
        if isinstance(source, Mapping):
            return cls._from_dict(source)
        if source in BUILT_IN_MAPS:
            return _built_in(source)
        if not isinstance(source, str | os.PathLike):
            raise InputError("a heading map must be a name, the path of a JSON file or an object")
        try:
            return cls._from_dict(json.loads(Path(source).read_bytes()))
        except InputError as error:
            raise error.at(source) from None
        except json.JSONDecodeError as error:
            cause = f"not valid JSON: {error.msg}"
            raise InputError(cause, str(source), f"line {error.lineno}") from None
        except (OSError, ValueError, RecursionError) as error:
            reason = getattr(error, "strerror", None) or "not JSON in UTF-8"
            names = ", ".join(BUILT_IN_MAPS)
            cause = f"cannot read this heading map ({reason}); the built-in maps are {names}"
            raise InputError(cause, str(source)) from None

    def labels_for(self, heading: str | None) -> frozenset[str] | None:
        """The labels that `heading` allows, or `None` if it sets no constraint."""
        return self._look_up(heading)[1] if heading else None

    def labels_for_sections(self, headings: Sequence[str | None]) -> list[frozenset[str] | None]:
        """`labels_for` each of one abstract's headings, which may repeat, with the `alone` rule."""
        allowed = {heading: self.labels_for(heading) for heading in headings}
        for heading in allowed:
            wider = self._alone.get(_words(heading)) if heading else None
            others = (labels for other, labels in allowed.items() if other != heading and labels)
            if wider and not any(wider & labels for labels in others):
                allowed[heading] = wider
        return [allowed[heading] for heading in headings]

    def __contains__(self, heading: str) -> bool:
        """Whether the map knows `heading`, even if only as one that sets no constraint."""
        return self._look_up(heading)[0]

    def to_dict(self) -> dict[str, Any]:
        """The whole map as plain data, which `load` takes back."""
        data = {"version": _VERSION, "labels": self.labels, **self._tables}
        return json.loads(json.dumps({**data, "fillers": self._fillers}))

    @classmethod
    def _from_dict(cls, data: Any) -> HeadingMap:
        if not isinstance(data, Mapping):
            raise InputError("a heading map must be a JSON object")
        keys = ("version", "labels", *_TABLES, "fillers")
        for key in data:
            if key not in keys:
                raise InputError(f"unknown key {key!r} in the heading map; use {', '.join(keys)}")
        if data.get("version", _VERSION) != _VERSION:
            raise InputError(
                f"the heading map has version {data['version']!r}; this release reads {_VERSION}"
            )
        return cls(**{"labels": [], **{key: data[key] for key in data if key != "version"}})

    def _checked(self, table: Any, name: str) -> dict[str, list[str] | None]:
        if table is not None and not isinstance(table, Mapping):
            raise InputError(f'"{name}" in a heading map must map headings to labels')
        checked: dict[str, list[str] | None] = {}
        first_spelling: dict[_Words, str] = {}
        for key, value in (table or {}).items():
            if not isinstance(key, str) or not _words(key):
                raise InputError(f'{key!r} under "{name}" in the heading map has no words')
            if value is not None:
                value = _strings([value] if isinstance(value, str) else value, key)
                if not value or not set(value) <= set(self.labels):
                    raise InputError(
                        f"{key!r} in the heading map has the labels {value}; give null, or some "
                        f"of {', '.join(self.labels)}"
                    )
            checked[key] = value
            twin = first_spelling.setdefault(_words(key), key)
            if set(checked[twin] or ()) != set(value or ()):
                raise InputError(f"{twin!r} and {key!r} are one heading, with different labels")
        return checked

    def _look_up(self, heading: str) -> tuple[bool, _Labels]:
        found = self._found.get(heading)
        if found is None:
            if len(self._found) > 4096:
                self._found.clear()
            words = _words(heading)
            exact = words in self._headings
            found = (True, self._headings[words]) if exact else self._by_keywords(words)
            self._found[heading] = found
        return found

    def _by_keywords(self, words: _Words) -> tuple[bool, _Labels]:
        matches: list[_Labels] = []
        position = 0
        while position < len(words):
            for length in range(min(self._longest_keyword, len(words) - position), 0, -1):
                phrase = words[position : position + length]
                if (*phrase, "*") in self._keywords:
                    phrase, length = (*phrase, "*"), len(words)
                if phrase in self._keywords:
                    matches.append(self._keywords[phrase])
                    position += length
                    break
            else:
                if words[position] not in self._filler_words:
                    return False, None
                position += 1
        if not matches or None in matches:
            return bool(matches), None
        return True, frozenset(label for labels in matches for label in labels or ())


@lru_cache(maxsize=4096)
def _words(heading: str) -> _Words:
    text = _IGNORED.sub("", heading.upper()).replace("&", " AND ")
    return tuple(word.removesuffix("S") if len(word) > 3 else word for word in _WORD.findall(text))


def _strings(value: Iterable[str], name: str) -> list[str]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise InputError(f'"{name}" in a heading map must be a list of strings')
    return list(value)


@cache
def _built_in(scheme: str) -> HeadingMap:
    """One scheme's column of `heading_maps.json`, whose groups of headings serve every scheme."""
    data = json.loads(Path(__file__).with_name("heading_maps.json").read_bytes())
    headings, keywords = (
        {
            key: group["labels"] and group["labels"][scheme]
            for group in data["groups"]
            for key in group[table]
        }
        for table in ("headings", "keywords")
    )
    by_words = {_words(key): labels for key, labels in keywords.items()}
    alone = {heading: by_words[_words(keyword)] for heading, keyword in data["alone"].items()}
    return HeadingMap(data["labels"][scheme], headings, keywords, data["fillers"], alone)
