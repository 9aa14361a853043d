"""A file whose records all come out blank was not understood, and must not pass for read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared.cells import is_prose
from pico_allen.formats.readers.shared.columns import name_list, role_of
from pico_allen.formats.readers.shared.reading import Entry, Reading
from pico_allen.record.document import Document
from pico_allen.record.source import Withdrawal
from pico_allen.streams import MAX_RECORD_SIZE

_OWN_JSON = ("json", "jsonl")


def refusing_blanks(
    items: Iterator[Entry | Withdrawal], reading: Reading
) -> Iterator[Document | Withdrawal]:
    """The documents, held back until one has an abstract, or else until they have been judged."""
    held: list[Entry | Withdrawal] = []
    size, has_abstract, fault = 0, False, None
    try:
        for item in items:
            held.append(item)
            if isinstance(item, Entry):
                has_abstract = item.document.has_text
                size += 200 + (0 if has_abstract else len(str(item.document.to_json())))
            if has_abstract or size > MAX_RECORD_SIZE:
                break
    except InputError as error:
        if reading.reporter.strict:
            raise
        fault = error
    entries = [item for item in held if isinstance(item, Entry)]
    if entries and not has_abstract:
        _judge(entries, reading, is_cut=fault is not None)
    count, held = len(entries), held[::-1]
    del entries
    while held:
        item = held.pop()
        yield item.document if isinstance(item, Entry) else item
    if fault is not None:
        raise fault
    for item in items:
        has_abstract = has_abstract or (isinstance(item, Entry) and item.document.has_text)
        yield item.document if isinstance(item, Entry) else item
    if count > 1 and not has_abstract and not reading.lacks_abstracts:
        reading.warn("none of its records has an abstract; export them again with abstracts")


def _judge(entries: list[Entry], reading: Reading, *, is_cut: bool) -> None:
    """Raise unless these records, of which none has an abstract, are a sound list of titles."""
    has_title = any(entry.document.citation.title.strip() for entry in entries)
    is_json = reading.format in _OWN_JSON
    records = [_given(entry) for entry in entries[:200]]
    names: dict[str, bool] = {}
    for record in records:
        _note_names(record, names, 4 if is_json else 0)
    if is_cut and not any(names.values()):
        return  # The damage, which is reported, may be why there is no text.
    if has_title:
        # Where there is a key for the abstract, the file has been understood.
        is_known = any(e.document.came_labelled or _has_place(_given(e)) for e in entries)
        prose = [name for name, is_long in names.items() if is_long and role_of(name) is None]
        is_unsure = any(names[name] and role_of(name) == "abstract" for name in names)
        if not is_json or not (is_unsure or (not is_known and (prose or reading.abstract_column))):
            return
    kind = "keys" if is_json else "fields"
    cause = "no record has an abstract" if has_title else "no record has a title or an abstract"
    cause += f"; the {kind} are {name_list(names)}" if names else ""
    reading.position = 0  # Nothing was read, so the file counts as unreadable.
    if names and (is_json or reading.format in ("csv", "tsv", "xlsx", "xls", "ods")):
        advice = "Name the abstracts with --abstract-column, and the titles with --title-column"
        raise reading.ask(f"{cause}. {advice}", names)
    raise reading.error(cause)


def _given(entry: Entry) -> dict[str, Any]:
    """The record as its file has it."""
    if entry.fields is not None:
        return entry.fields
    record = entry.document.to_json()
    return {key: record[key] for key in record if key != "source" or not entry.document.source}


def _has_place(record: Mapping[str, Any]) -> bool:
    return any(role_of(key) == "abstract" and not value for key, value in record.items())


def _note_names(value: Any, names: dict[str, bool], depth: int) -> None:
    """Add the keys in `value` and below it, each with whether it ever holds prose."""
    for item in value[:20] if isinstance(value, list) else [value]:
        for name, child in item.items() if isinstance(item, dict) else ():
            if depth and (isinstance(child, dict) or _holds_objects(child)):
                _note_names(child, names, depth - 1)
            else:
                names[name] = names.get(name, False) or (isinstance(child, str) and is_prose(child))


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value[:20])
