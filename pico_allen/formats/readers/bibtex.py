"""BibTeX as databases export it: repeated keys and fields, spaces in names, text in between."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.latex import to_text
from pico_allen.formats.readers.shared.notices import relations_in_notes
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import TOO_LARGE, Entry, Reading, register
from pico_allen.formats.readers.shared.tagged import Fields
from pico_allen.record.document import Document
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

_START = re.compile(r"@[ \t]*([A-Za-z][A-Za-z ]{1,30}?)[ \t]*[{(]")
_LINE_START = re.compile(r"\s*\}?\s*" + _START.pattern)
_KEY = re.compile(r"([^,={}\n]*|[^,=\n]*(?=,))\s*(?:,|(?=[})]))")
_NAME = re.compile(r"[\s,]*+(?:%.*\n\s*+)*+([A-Za-z_][\w:.+/() \xa0-]{0,60}?)\s*+=\s*+")
_LINE_NAME = re.compile(r"(?m)^[ \t]*([A-Za-z_][\w:. \xa0-]{0,60}?)[ \t]*=[ \t]*(?=[{\"0-9])")
_LEFTOVER = re.compile(r"(?m)^[^%\n]*\}[ \t]*,?[ \t]*\n[ \t]*(?:\}|\w+ *=)")
_END = re.compile(r"[\s,]*+(?:%.*\n\s*+)*+[})]")
_WORD = re.compile(r"[^\s,#{}()\"]*")
_JOIN = re.compile(r"\s*+#\s*+")
_DELIMITER = re.compile(r'\\.|[{}"]', re.DOTALL)


class _Damaged(Exception):
    """An entry does not follow BibTeX's grammar."""


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The entries of a file. `@string` names are filled in, and comments passed over."""
    strings: dict[str, str] = {}
    for text, line in _blocks(stream, reading):
        position = 0
        while start := _START.search(text, position):
            kind = start[1].lower()
            if kind in ("comment", "preamble"):
                break
            key = None if kind == "string" else _KEY.match(text, start.end())
            try:
                fields, position = _parse(text, (key or start).end(), strings)
            except _Damaged:
                fields, position = _parse_by_lines(text[start.end() :]), len(text)
                if not fields:
                    reading.skip("the entry is cut short, or its braces do not match", line)
                    break
                reading.warn("the entry's braces do not match; it was read line by line", line)
            if kind == "string":
                strings.update((name, values[0]) for name, values in fields.items())
                continue
            label = key[1].strip() if key else ""
            original = {"@type": [kind], "@key": [label], **fields}
            yield from reading.unless_blank(_to_document(fields, kind, label), line, original)


def _blocks(stream: TextStream, reading: Reading) -> Iterator[tuple[str, int]]:
    """The text from each line that opens an entry up to the next such line."""
    lines: list[str] = []
    start = size = 0

    def finish() -> Iterator[tuple[str, int]]:
        if size > MAX_RECORD_SIZE:
            reading.skip(TOO_LARGE, start)
        elif lines:
            yield "".join(lines), start

    for number, line in reading.lines_or_gaps(stream):
        if line is None:
            size, start = MAX_RECORD_SIZE + 1, start or number
            continue
        if "@" in line and _LINE_START.match(line):
            before, at, after = line.partition("@")
            lines += [before] if lines else []
            yield from finish()
            lines, start, size, line = [], number, 0, at + after
        elif not lines or re.match(r"\s*%+\s*@", line):
            continue
        size += len(line)
        if size <= MAX_RECORD_SIZE:
            lines.append(line)
    yield from finish()


def _parse(text: str, position: int, strings: dict[str, str]) -> tuple[Fields, int]:
    fields, size = Fields(), 0
    while name := _NAME.match(text, position):
        parts, more = [], name
        while more:
            part, position = _value(text, more.end(), strings)
            size += len(part)
            if size > MAX_RECORD_SIZE:  # as when @string names repeat one another
                raise _Damaged
            parts.append(part)
            more = _JOIN.match(text, position)  # type: ignore[assignment]
        fields.setdefault(name[1].lower(), []).append("".join(parts))
    end = _END.match(text, position)
    if not end:
        raise _Damaged
    # A stray brace has closed the entry early if fields follow before the next one starts.
    following = _START.search(text, end.end())
    if _LEFTOVER.search(text, end.end(), following.start() if following else len(text)):
        raise _Damaged
    return fields, end.end()


def _value(text: str, start: int, strings: dict[str, str]) -> tuple[str, int]:
    opening = text[start : start + 1]
    if opening not in ("{", '"'):
        word = _WORD.match(text, start)
        end = word.end() if word else start
        return strings.get(text[start:end].lower(), text[start:end]), end
    depth = 0
    for found in _DELIMITER.finditer(text, start + 1):
        if depth == 0 and found[0] == ("}" if opening == "{" else '"'):
            return text[start + 1 : found.start()], found.end()
        depth += (found[0] == "{") - (found[0] == "}")
    raise _Damaged


def _parse_by_lines(text: str) -> Fields:
    """Take each `name = ` that opens a line for a field, if the entry has its closing brace."""
    fields = Fields()
    ends = list(re.finditer(r"(?m)^[ \t]*\},?[ \t]*$|(?<=\})\}[ \t]*$", text))
    if not ends or _LINE_NAME.search(text, ends[-1].end()):
        return fields
    pieces = _LINE_NAME.split(text[: ends[-1].start()])
    for name, value in zip(pieces[1::2], pieces[2::2], strict=True):
        value = value.strip().removesuffix(",")
        value = value.strip('"') if value[:1] == '"' else value.removeprefix("{").removesuffix("}")
        fields.setdefault(name.lower(), []).append(value)
    return fields


def _to_document(fields: Fields, kind: str, key: str) -> Document:
    def texts(*names: str) -> list[str]:
        return [to_text(value) for value in fields.every(*names)]

    def first(*names: str) -> str:
        return to_text(fields.first(*names))

    pmids = texts("pmid", "pubmed_id", "pubmed-id", "pubmedid")
    if first("eprinttype").lower() in ("pubmed", "pmid"):
        pmids += texts("eprint")
    return citations.make_document(
        title=citations.tidy(first("title", "booktitle")),
        abstract=citations.join_abstract(map(to_text, fields.best("abstract", "abstractnote"))),
        identifier=key,
        pmid=citations.as_pmid(*pmids)
        or citations.marked_pmid(*texts("url", "unique-id"))
        or citations.pmid_in_notes(*texts("note")),
        doi=citations.find_doi(*texts("doi")) or citations.doi_in_links(*texts("url")),
        authors=map(to_text, _authors(citations.collapse(fields.first("author")))),
        year=citations.find_year(*texts("year", "date")),
        journal=first("journal", "journaltitle", "booktitle"),
        keywords=citations.split_keywords(
            map(citations.collapse, texts("author_keywords", "keywords", "keyword")), commas=True
        ),
        language=first("language", "langid"),
        place=pagination(
            first("volume"),
            first("number", "issue"),
            first("pages", "art_number", "article-number", "articleno", "eid"),
        ),
        publication_types=[kind, *texts("document_type", "type")],
        relations=relations_in_notes(*texts("note")),
    )


def _authors(value: str) -> list[str]:
    # BibTeX takes "and" in any case, and "others" for "et al.".
    value = re.sub(r"(?i)(?:^| and )others$", "", value)
    if ", and " in value or (" and " not in value.lower() and value.count(",") > 2):
        return citations.split_authors(value)  # the Cochrane Library's way
    names: list[str] = []
    depth = 0
    pieces = ["", *re.split("(?i)( and )", value)]
    for joint, part in zip(pieces[::2], pieces[1::2], strict=True):
        if depth > 0:  # a group's name in braces
            names[-1] += joint + part
        else:
            names.append(part)
        depth += part.count("{") - part.count("}")
    return names


register("bibtex", read_entries, signature=r"[ \t]*@[A-Za-z][A-Za-z ]{1,30}(?:\{|\([^\s,]*,)")
