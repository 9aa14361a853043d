"""JSON that is not one object a line: an array, a wrapper, or objects spread over lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers import jsonl
from pico_allen.formats.readers.shared.json_records import record_entries
from pico_allen.formats.readers.shared.json_wrappers import WRAPPERS, is_study, unwrap, wraps
from pico_allen.formats.readers.shared.reading import (
    REST_UNREAD,
    TOO_LARGE,
    Entry,
    Reading,
    register,
)
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

#: How an object starts that holds a list of records.
WRAPPED = re.compile(rf'\{{(?:[^\[]*|.*?"(?:{"|".join(WRAPPERS)})"\s*:\s*)\[\s*\{{')
#: Once an object is this long, a list in it gives up its records as they come.
_STREAM_FROM = 2**20


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each record of the array, the wrapper or the objects, without holding the whole file."""
    stack: list[Any] = []
    lines: dict[int, int] = {}
    streamed: list[Any] | None = None
    key, start, offset_at_start, offset_when_asked = "", 0, 0, 0

    def entries(records: list[Any]) -> Iterator[Entry]:
        for record in records:
            line = lines.get(id(record), start)
            try:
                # What would be refused on a line of its own is refused here too.
                record = jsonl.parse_object(json.dumps(record))
            except InputError as error:
                reading.skip(error.cause, line)
            else:
                yield from record_entries(record, line, reading, "json")
        lines.clear()

    try:
        for event, value, line, offset in _events(stream, reading):
            if offset - offset_at_start > MAX_RECORD_SIZE or len(stack) > jsonl.MAX_DEPTH:
                cause = jsonl.TOO_DEEP if len(stack) > jsonl.MAX_DEPTH else TOO_LARGE
                raise reading.error(f"{cause}; {REST_UNREAD}", start if stack else line)
            if not event or (not stack and event in ("start_array", "end_array")):
                continue
            if event == "map_key":
                key = value
            elif not event.startswith("end"):
                value = {} if event == "start_map" else [] if event == "start_array" else value
                if not stack:
                    start, offset_at_start, streamed = line, offset, None
                elif isinstance(stack[-1], list):
                    stack[-1].append(value)
                else:
                    stack[-1][key] = value
                if event.startswith("start"):
                    stack.append(value)
                    lines[id(value)] = line
                elif not stack:
                    yield from entries([value])
            elif len(stack) == 1:
                whole = stack.pop()
                records = unwrap(whole, reading)
                if streamed is not None:  # What is left of a wrapper is no record.
                    records = [e for e in records if len(records) > 1 or is_study(e, reading)]
                yield from entries(records)
            else:
                stack.pop()
                if _ends_an_item(stack) and (
                    stack[-1] is streamed
                    or offset - max(offset_at_start, offset_when_asked) > _STREAM_FROM
                ):
                    offset_when_asked = offset
                    if stack[-1] is streamed or wraps(stack[0], stack[-1], reading):
                        streamed, offset_at_start = stack[-1], offset
                        items = [e for item in streamed for e in _unwrapped(item, reading)]
                        streamed.clear()
                        yield from entries(items)
    except InputError:
        # In a wrapper that breaks off, the records before the damage are as sound as an array's.
        depth = next((depth for depth, each in enumerate(stack) if isinstance(each, list)), 0)
        if depth and not reading.reporter.strict:
            del stack[depth][len(stack[depth]) - (len(stack) > depth + 1) :]
            if (records := unwrap(stack[0], reading)) != [stack[0]]:
                yield from entries(records)
        raise


def _ends_an_item(stack: list[Any]) -> bool:
    """Whether the value that has just ended lies in the outermost list."""
    return isinstance(stack[-1], list) and not any(isinstance(each, list) for each in stack[:-1])


def _unwrapped(item: Any, reading: Reading) -> list[Any]:
    return unwrap(item, reading) if isinstance(item, dict) else [item]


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
