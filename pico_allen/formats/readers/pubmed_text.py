"""PubMed's "Abstract (text)": paragraphs without tags, told apart by their order and openings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import TOO_LARGE, Entry, Reading, register
from pico_allen.formats.readers.shared.tagged import Fields
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

_NUMBER = re.compile(r"[0-9]+\. (?=\S)")
_CITATION = re.compile(r"(?:[0-9]+\. )?(.{2,200}?)\. ((?:18|19|20)[0-9]{2})(?:[ ;:.-]|$)")
# A record that starts in mid-line, because exports were joined.
_GLUED = re.compile(r"(?<=[\].])[0-9]+\. [A-Z][^.]{1,70}\. (?:19|20)[0-9]{2}[ ;.]")
_GLUED_TO_PMID = re.compile(r"(PMID: [0-9]+)\. [A-Za-z]")
_IDENTIFIER = re.compile(r"(DOI|PMCID|PMID): *(\S+)")
_NOTE = re.compile(
    r"(Author information|Collaborators|Conflict of interest statement|Publisher"
    r"|Plain Language Summary):\s"
    r"|((?:Comment|Erratum|Update|Retraction|Republished|Corrected and republished|Reprint"
    r"|Expression of [Cc]oncern|Retracted and republished|Dataset use reported|Dataset described"
    r"|Summary for patients|Original report|Associated dataset|Associated publication)"
    r"(?: (?:in|on|for|of|from))?)\n"
    r"|\[(Article) in [^\]]+\]$"
)
_COPYRIGHT = re.compile(
    r"©|\([cC]\) ?[0-9A-Z]|(?:Crown )?Copyright\b|Published (?:by|[0-9]{4})"
    r"|This article is protected|\(Psyc(?:INFO|Info) Database|.{0,80}(?:©|All rights reserved)"
)
_AUTHORS = re.compile(r"[^,.;:]{1,60} [A-ZÀ-Ž]{1,4}(?: Jr| Sr| [23][nr]d)?(?:\(|[,;]|\.$)")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """A record runs from a numbered citation to the next one after its PMID."""
    lines: list[str] = []
    start = size = blanks = 0
    identified = False
    for number, line in _unglued(reading.lines(stream)):
        if not line:
            blanks += 1
        else:
            if lines and blanks and _starts_record(line, lines[-2], blanks, identified):
                yield from _entry(lines, start, size, reading)
                lines, size, identified = [], 0, False
            start = start if lines else number
            blanks = 0
            identified = identified or line.startswith("PMID: ")
        size += len(line) + 1
        if (line or lines) and (size <= MAX_RECORD_SIZE or len(lines) < 2):
            lines.append(line)
    if lines:
        yield from _entry(lines, start, size, reading)


def _starts_record(line: str, previous: str, blanks: int, identified: bool) -> bool:
    """`identified` says whether the record so far has had its PMID."""
    numbered, cited = bool(_NUMBER.match(line)), bool(_CITATION.match(line))
    if not identified:
        return blanks > 1 and numbered and cited
    return (numbered or cited) if blanks > 1 else (numbered and previous.startswith("PMID"))


def _unglued(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    last, closing = 0, False
    for number, line in lines:
        line, cut = line.rstrip(), 0
        closing = closing or line.startswith("PMID: ")
        if found := _GLUED_TO_PMID.match(line):
            # The digits of the PMID run into the record's number: the next one, or 1.
            following = str(last + 1)
            cut = found.end(1) - (len(following) if found[1].endswith(following) else 1)
        elif closing and (found := _GLUED.search(line)):
            cut = found.start()
        if cut:
            yield from ((number, part) for part in (line[:cut], "", ""))
            line = line[cut:]
        elif closing and _NUMBER.match(line) and _CITATION.match(line):
            yield from ((number, ""), (number, ""))
        if closing and (found := _NUMBER.match(line)) and len(found[0]) < 10:
            last, closing = int(found[0][:-2]), not _CITATION.match(line)
        yield number, line


def _entry(lines: list[str], line: int, size: int, reading: Reading) -> Iterator[Entry]:
    if size > MAX_RECORD_SIZE:
        reading.skip(TOO_LARGE, line)
        return
    fields = _fields(re.split(r"\n{2,}", "\n".join(lines).strip()))
    if not fields.first("Title"):
        reading.skip("the record has no title; it may be cut short", line)
        return
    if "PMID" not in fields:
        reading.warn("the record has no PMID line, so it may be cut short", line)
    citation = fields.first("Citation")
    cited = _CITATION.match(citation)
    authors = re.sub(r"\((?:[0-9]+|#)\)|\[No authors listed\]", "", fields.first("Authors"))
    document = citations.make_document(
        title=citations.tidy(fields.first("Title")),
        abstract=citations.choose_abstract(
            fields.every("Abstract"),
            *([text.removeprefix("Publisher:")] for text in fields.every("Publisher")),
        ),
        pmid=citations.as_pmid(*fields.every("PMID")),
        doi=citations.find_doi(*fields.every("DOI"), citation.partition("doi:")[2]),
        authors=re.split("[,;]", authors.rstrip(".")),
        year=int(cited[2]) if cited else citations.find_year(citation),
        journal=cited[1] if cited else "",
        language=fields.first("Article").removeprefix("[Article in ").rstrip("]"),
        place=pagination(cited=citation),
        relations=[*fields, *fields.every("Notice")],
    )
    yield Entry(document, line, dict(fields))


def _fields(paragraphs: list[str]) -> Fields:
    fields = Fields()

    def add(name: str, text: str) -> None:
        fields.setdefault(name, []).append(citations.collapse(text))

    opening = _NUMBER.sub("", paragraphs.pop(0), count=1) if _NUMBER.match(paragraphs[0]) else ""
    opening = opening or (paragraphs.pop(0) if paragraphs else "")
    if opening.strip() == "RETRACTED ARTICLE" and paragraphs:
        add("Notice", opening)
        opening = paragraphs.pop(0)
    # A book or chapter opens with its title, and is cited further down.
    book = not _CITATION.match(citations.collapse(opening))
    add("Title" if book else "Citation", opening)
    name = ""
    for paragraph in paragraphs:
        text = citations.collapse(paragraph)
        if _IDENTIFIER.match(paragraph) and "Title" in fields:
            for label, value in _IDENTIFIER.findall(paragraph):
                add(label, value)
            continue
        if note := _NOTE.match(paragraph):
            name = note[1] or note[2] or note[3]
        elif "PMID" in fields or name in ("Publisher", "Plain Language Summary"):
            name = name if name in ("Publisher", "Plain Language Summary") else "Notes"
        elif "Title" not in fields:
            name = "Title"
        elif book and "Citation" not in fields and re.search(r"(?m)^In: |\): .*; [12]", paragraph):
            authors, _, rest = paragraph.rpartition("\nIn: ")
            if authors:
                add("Authors", authors)
            name, text = "Citation", rest
        elif name in ("Title", "Article") and "Authors" not in fields and _is_authors(text):
            name = "Authors"
        elif len(text) < 700 and _COPYRIGHT.match(text):
            name = "Copyright"
        else:
            name = "Abstract"
        add(name, text)
    return fields


def _is_authors(text: str) -> bool:
    """People's names, or a group's, which is short and mostly capitalised."""
    words = text.split()
    capitalised = sum(not word[0].islower() for word in words)
    if text == "[No authors listed]":
        return True
    return capitalised > 0.6 * len(words) and (len(words) < 60 or bool(_AUTHORS.match(text)))


register(
    "pubmed-abstract-text",
    read_entries,
    hint=r"\A(?:[0-9]+\. |.{2,100}\. [12][0-9]{3}\b[\w -]*[;:.])"
    r"(?s:.*)\nPMID: [0-9]+(?: +\[.*|[ \t]*)(?:\n|\Z)"
    r"|\A1\. .{2,100}\. [12][0-9]{3}\b.*[;:].*\n(?:.+\n){0,2}\s*\n",
)
