"""JSON that is not one object a line: an array of records, or objects spread over lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers import jsonl
from pico_allen.formats.readers.shared.reading import (
    REST_UNREAD,
    TOO_LARGE,
    Entry,
    Reading,
    register,
)
from pico_allen.record.document import Document
from pico_allen.streams import MAX_RECORD_SIZE, TextStream


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each object of the array, or each top-level object, without holding the whole file."""
    from ijson import ObjectBuilder

    depth = start = offset_at_start = 0
    for event, value, line, offset in _events(stream, reading):
        if offset - offset_at_start > MAX_RECORD_SIZE or depth > jsonl.MAX_DEPTH:
            cause = jsonl.TOO_DEEP if depth > jsonl.MAX_DEPTH else TOO_LARGE
            raise reading.error(f"{cause}; {REST_UNREAD}", start if depth else line)
        if not event or (not depth and event in ("start_array", "end_array")):
            continue
        if not depth:
            builder, start, offset_at_start = ObjectBuilder(), line, offset
        builder.event(event, value)
        depth += event.startswith("start") - event.startswith("end")
        if not depth:
            try:
                # What would be refused on a line of its own is refused here too.
                record = jsonl.parse_object(json.dumps(builder.value))
            except InputError as error:
                reading.skip(error.cause, start)
            else:
                yield Entry(Document(record), start, None)


def _events(stream: TextStream, reading: Reading) -> Iterator[tuple[str, Any, int, int]]:
    """The parser's events, each with its line and offset. An empty event ends each line."""
    import ijson

    events = ijson.sendable_list()
    # The C parsers turn half a surrogate pair into "?", and crash on a huge integer.
    parser = ijson.get_backend("python").basic_parse_coro(
        events, multiple_values=True, use_float=True
    )
    parts = (part for piece in stream.pieces for part in re.findall(r".*\n|.+", piece))
    line, offset, text = 1, 0, ""
    try:
        for text in chain(parts, [""]):
            offset += len(text)
            try:
                parser.send(text.encode()) if text else parser.close()
            finally:
                yield from ((name, value, line, offset) for name, value in (*events, ("", None)))
            events.clear()
            line += text.endswith("\n")
    except InputError as error:
        raise error.at(reading.name, f"line {line}") from None
    except (ijson.JSONError, ValueError) as error:
        reason = re.sub(r" at [0-9]+$", "", str(error))[:100]
        cause = f"not valid JSON ({reason})" if text else "the file is cut short"
        raise reading.error(f"{cause}; {REST_UNREAD}", line) from None


def _opens(head: str) -> bool:
    is_array = re.match(r"\[\s*(?:\{|\]\s*\Z)", head) and not jsonl.OPENING.match(head)
    return bool(is_array or jsonl.SPREAD_OBJECT.match(head))


register("json", read_entries, opens=_opens)
