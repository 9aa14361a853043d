"""Checks on the fields of an input record."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pico_allen.errors import InputError

MAX_CHARACTERS = 200_000
MAX_SENTENCES = 2_000
MAX_TITLE_CHARACTERS = 10_000

_MAX_DEPTH = 100
_KINDS = {
    bool: "true or false",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


def wrong_type(name: str, expected: str, value: Any) -> InputError:
    """The error for a field that holds the wrong kind of value."""
    kind = _KINDS.get(type(value), type(value).__name__)
    return InputError(f"{name} must be {expected}, not {kind}")


def check_size(count: int, limit: int, what: str, unit: str) -> None:
    """Refuse more than `limit` of something."""
    if count > limit:
        raise InputError(f"{what} has {count:,} {unit}; the limit is {limit:,}")


def check_unicode(value: Any, name: str = "the record", depth: int = 0) -> None:
    """Refuse a lone surrogate anywhere in `value`. JSON can spell one, but UTF-8 cannot."""
    if isinstance(value, str):
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError as error:
                raise InputError(
                    f"{name} holds \\u{ord(value[error.start]):04x}, which is half of a character "
                    "(a lone surrogate); remove or repair it"
                ) from None
    elif depth > _MAX_DEPTH:
        raise InputError(f"{name} is nested more than {_MAX_DEPTH} levels deep")
    elif isinstance(value, dict):
        for key, item in value.items():
            check_unicode(key, "a key")
            if not (type(item) is str and item.isascii()):
                check_unicode(item, name if depth else f'"{key}"', depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            check_unicode(item, name, depth + 1)


def identifier(record: Mapping[str, Any]) -> str | None:
    """The record's id, under any of its names."""
    for key in ("id", "pmid", "abstract_id"):
        value = record.get(key)
        if value is None or value == "":
            continue
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise wrong_type(f'"{key}"', "a string or a whole number", value)
        return str(value)
    return None


def string(record: Mapping[str, Any], key: str) -> str:
    """A text field, which is empty if it is missing or null."""
    value = record.get(key)
    if value is not None and not isinstance(value, str):
        raise wrong_type(f'"{key}"', "a string", value)
    return value or ""


def sentences(value: Any) -> list[str]:
    """The `sentences` field."""
    if not isinstance(value, list | tuple):
        raise wrong_type('"sentences"', 'a list of strings (raw text goes in "abstract")', value)
    check_size(len(value), MAX_SENTENCES, "the abstract", "sentences")
    for number, sentence in enumerate(value, 1):
        if not isinstance(sentence, str):
            raise wrong_type(f"sentence {number}", "a string", sentence)
    check_size(sum(map(len, value)), MAX_CHARACTERS, "the abstract", "characters")
    return list(value)


def sections(value: Any) -> list[tuple[str | None, str]]:
    """The `sections` field, as pairs of heading and text."""
    expected = 'an object with "heading" and "text"'
    if not isinstance(value, list | tuple):
        raise wrong_type('"sections"', f"a list, each item {expected}", value)
    check_size(len(value), MAX_SENTENCES, "the abstract", "sections")
    pairs = []
    for number, section in enumerate(value, 1):
        if not isinstance(section, Mapping):
            raise wrong_type(f"section {number}", expected, section)
        if "text" not in section:
            raise InputError(f'section {number} has no "text"; it must be {expected}')
        try:
            heading, text = string(section, "heading"), string(section, "text")
        except InputError as error:
            raise InputError(f"in section {number}, {error.cause}") from None
        pairs.append((heading.strip().rstrip(":").rstrip() or None, text.strip()))
    size = sum(len(heading or "") + len(text) for heading, text in pairs)
    check_size(size, MAX_CHARACTERS, "the abstract", "characters")
    return pairs


def _number_as_label(label: Any) -> Any:
    """Class 3 is the label "3". A table with gaps in it saves that as 3.0."""
    is_whole = type(label) is int or (type(label) is float and label.is_integer())
    return str(int(label)) if is_whole else label


def labels(value: Any, sentence_count: int, presplit: bool) -> list[tuple[str, ...] | None]:
    """The `labels` field, as the acceptable labels of each sentence."""
    if not isinstance(value, list | tuple):
        raise wrong_type('"labels"', "a list with one item for each sentence", value)
    if len(value) != sentence_count:
        advice = "" if presplit else '; give the text as "sentences" to fix how it is split'
        raise InputError(
            f"unequal numbers of sentences ({sentence_count}) and labels ({len(value)}){advice}"
        )
    checked: list[tuple[str, ...] | None] = []
    for number, item in enumerate(value, 1):
        if item is None:
            checked.append(None)
            continue
        choices = item if isinstance(item, list | tuple) else (item,)
        choices = [_number_as_label(label) for label in choices]
        for label in choices:
            if not isinstance(label, str):
                raise wrong_type(f"label {number}", "a string, a list of strings or null", label)
        if not choices or not all(label.strip() for label in choices):
            raise InputError(f"label {number} is empty; use null for a sentence with no label")
        checked.append(tuple(dict.fromkeys(choices)))
    return checked
