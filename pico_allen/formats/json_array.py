"""JSON that is not one object a line: an array of records, or objects spread over lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from pico_allen.errors import InputError
from pico_allen.formats.jsonl import parse_object
from pico_allen.formats.reading import TOO_LARGE, Entry, Reading
from pico_allen.formats.streams import MAX_RECORD_SIZE, TextStream

# A string ends with its line at the latest, so that a lost quote spoils only one record.
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.?)*+"?|[\[\]{},]')


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each object of the array, or each top-level object, without holding the whole file."""
    for text, line in _values(stream, reading):
        try:
            record = parse_object(text)
        except InputError as error:
            reading.skip(error.cause, line)
        else:
            yield Entry(record, line, None)


def _tokens(stream: TextStream, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each string, bracket or comma with the text before it. An empty token ends a piece."""
    held = ""
    for piece in chain(stream.pieces(), [""]):
        text, held, start = held + piece, "", 0
        if len(text) > 2 * MAX_RECORD_SIZE:
            raise reading.error(TOO_LARGE, stream.line_number + 1)
        for token in _TOKEN.finditer(text):
            if piece and token.end() == len(text) and token[0][0] == '"':
                text, held = text[: token.start()], token[0]
                break
            yield text[start : token.start()], token[0]
            start = token.end()
        yield text[start:], ""


def _values(stream: TextStream, reading: Reading) -> Iterator[tuple[str, int]]:
    parts: list[str] = []
    line = start = 1
    depth = size = 0
    in_array = False
    for before, token in _tokens(stream, reading):
        if parts or before.strip():
            start = start if parts else line + before[: -len(before.lstrip())].count("\n")
            token_text = [before]
        else:
            token_text = []
        line += before.count("\n")
        start = start if parts or token_text else line
        ends = depth == 0 and token in (",", "]")
        if depth == 0 and token == "[" and not in_array:
            in_array, ends = True, True
        elif ends:
            in_array = in_array and token == ","
        elif token:
            token_text.append(token)
            depth = max(0, depth + (token in "[{") - (token in "]}"))
            ends = depth == 0 and token == "}"
        size += sum(map(len, token_text))
        if size <= MAX_RECORD_SIZE or not parts:
            parts += token_text
        if ends and parts:
            if size > MAX_RECORD_SIZE:
                reading.skip(TOO_LARGE, start)
            else:
                yield "".join(parts), start
            parts, size = [], 0
    if parts:
        reading.skip("not valid JSON: the record's brackets are never closed", start)
    elif in_array:
        reading.report(reading.error("the array is never closed, so the file is cut short", line))
