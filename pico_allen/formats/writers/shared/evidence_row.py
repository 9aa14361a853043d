"""One document's row of the evidence table."""

from __future__ import annotations

import re
from bisect import bisect_right
from urllib.parse import quote

from pico_allen.formats.own_table import checksum
from pico_allen.formats.writers.shared.names import surname_first
from pico_allen.record.document import Document
from pico_allen.record.facts import CELL, COLUMNS, NOTICE, NOTICES, PHRASE_LABELS, Fact
from pico_allen.record.schemes import PHRASES, ROLES, Label, reading_order, spell_out
from pico_allen.record.screening import DECISION_COLUMNS
from pico_allen.record.source import Citation, as_text

Row = dict[str, str | int]

#: The phrase labels, and the heading of each one's column.
ELEMENTS = {label.name: label.title for label in PHRASES.labels}

#: The columns of the built-in facts. Notices are among the flags.
FACT_COLUMNS = tuple(column for kind, column in COLUMNS.items() if kind != NOTICE)
_PHRASE_COLUMNS = {COLUMNS[kind] for kind in PHRASE_LABELS}

#: The columns that come before the text under each role, and those that come after it.
LEADING_COLUMNS = (
    *("Study", "Title", "Link", *FACT_COLUMNS),
    *(f"{name} sentence" for name in ELEMENTS.values()),
)
CITATION_COLUMNS = ("Authors", "Year", "Journal", "Keywords", "DOI", "PMID", "ID", "Abstract")
TRAILING_COLUMNS = ("Flags", "Citation", *CITATION_COLUMNS, "Source file", "Source record")

#: A reader takes these into the citation and the source. Our other columns hold findings.
NOT_FINDINGS = frozenset({"Title", *TRAILING_COLUMNS, *DECISION_COLUMNS})

#: Matches the flags that a row is given, as against those that a person adds.
OUR_FLAG = re.compile(
    "|".join(("No abstract|Not English|(?:Duplicate of|May repeat) record .*", *NOTICES))
)

# Stands for a replaced cell whose text was not kept.
_UNKNOWN = "(corrected)"
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#][^\s\"<>\\]*)?", re.ASCII | re.I)
_LINK_FIELDS: tuple[str, ...] = ("url", "ur", "link", "full text link", "links")
_LINK_FIELDS += ("study url", "web address", "web_address", "plink")


def evidence_row(document: Document) -> Row:
    """
    The document's row, from column heading to cell.

    A cell with nothing to say is `""`. A combined record has every column. The record of a
    user's archive has a column for each of its sentence labels, and the phrase and best-sentence
    columns only if its model can fill them. `Link` is always an `http` or `https` address.
    """
    citation, source = document.citation, document.source
    # Web services give "Ada Author", where databases give "Author, Ada" or "Author A".
    names = citation.authors[:1]
    if source and str(source.format).endswith("-json"):
        names = tuple(map(surname_first, names))
    row: Row = {"Study": _short_citation(citation._replace(authors=names)), "Title": citation.title}
    row["Link"] = _link(document)
    if decision := document.decision:
        row |= {name: text or "" for name, text in zip(DECISION_COLUMNS, decision, strict=True)}
    row |= _fact_cells(document) | _best_sentence_cells(document)
    row |= _role_cells(document, taken={name.casefold() for name in (*row, *TRAILING_COLUMNS)})
    row |= {
        "Flags": "; ".join(_flags(document)),
        "Citation": _full_citation(citation),
        "Authors": as_text(citation.authors),
        "Year": citation.year,
        "Journal": citation.journal,
        "Keywords": as_text(citation.keywords),
        "DOI": citation.doi,
        "PMID": citation.pmid,
        "ID": as_text(citation.id),
        "Abstract": document.abstract,
        "Source file": source and source.file or "",
        "Source record": source and source.position or "",
    }
    for fact in document.facts or ():
        if fact.kind == CELL and fact.column == "Flags":
            row["Flags"] = "; ".join(filter(None, map(as_text, (row["Flags"], fact.value))))
        elif fact.kind == CELL and (fact.column != "Link" or _is_address(as_text(fact.value))):
            row[fact.column] = as_text(fact.value)
    return row


def checksums(document: Document, row: Row) -> str:
    """
    The checksum of each finding in the document's row. A cell that a person wrote gets that of the
    cell that it replaced, and so is seen to be theirs each time that the table is read.
    """
    theirs = {
        fact.column: str(fact.details.get("replaces", ""))
        for fact in document.facts or ()
        if fact.origin == "user"
    }
    if document.is_corrected:
        theirs = dict.fromkeys(_from_corrected_labels(document, row), "") | theirs
    found = (
        theirs[column] or checksum(column, _UNKNOWN) if column in theirs else checksum(column, cell)
        for column, cell in row.items()
        if column not in NOT_FINDINGS
    )
    return " ".join(found)


def _from_corrected_labels(document: Document, row: Row) -> list[str]:
    """The columns that show sentence labels which a person has corrected."""
    columns: list[str] = []
    if document.labels and document.labels.origin == "user":
        columns += _role_cells(document, set())
    if (labels := document.pico_labels or document.labels) and labels.origin == "user":
        columns += _best_sentence_cells(document)
    return [column for column in columns if column in row]


def _fact_cells(document: Document) -> Row:
    """A column for each kind of fact. Several values are joined, and one number stays a number."""
    absent = _PHRASE_COLUMNS if document.phrases is None else ()
    facts: dict[str, list[Fact]] = {name: [] for name in FACT_COLUMNS if name not in absent}
    for fact in document.facts or ():
        if fact.kind not in (CELL, NOTICE):
            facts.setdefault(fact.column, []).append(fact)
    return {column: _fact_cell(found) for column, found in facts.items()}


def _fact_cell(facts: list[Fact]) -> str | int:
    if len(facts) == 1 and type(facts[0].value) is int and "arm" not in facts[0].details:
        return facts[0].value
    return "; ".join([fact.text for fact in facts])


def _best_sentence_cells(document: Document) -> Row:
    labels = document.pico_labels or document.labels
    known = {name.casefold(): name for name in labels.label_names} if labels else {}
    cells: Row = {}
    for element in PHRASES.labels:
        names = (element.name.lower(), element.field, *element.aliases)
        label = next((known[name] for name in names if name in known), None)
        if label or document.phrases is not None:
            cells[f"{element.title} sentence"] = _best_sentence(document, element, label)
    return cells


def _best_sentence(document: Document, element: Label, label: str | None) -> str:
    """Of the sentences with the element's label, or else with its phrases, the most probable."""
    labels, blanks = document.pico_labels or document.labels, [None] * len(document.sentences)
    rows = (labels.best, labels.probabilities) if labels else (blanks, blanks)
    starts = [start for start, _ in document.offsets]
    surest: dict[int, float] = {}
    for phrase in document.phrases.mentions if document.phrases else ():
        if phrase.label == element.name and phrase.field == "abstract":
            index = bisect_right(starts, phrase.start) - 1
            surest[index] = max(surest.get(index, 0.0), phrase.probability)
    best, best_rank = "", (False, 0.0)
    for index, (sentence, given, chances) in enumerate(
        zip(document.sentences, *rows, strict=False)
    ):
        has_label = label is not None and given == label
        if has_label or index in surest:
            score = (chances or {}).get(label or "", 0.0) + 0.1 * surest.get(index, 0.0)
            if (has_label, score) > best_rank:
                best, best_rank = sentence, (has_label, score)
    return best


def _role_cells(document: Document, taken: set[str]) -> Row:
    if (labels := document.labels) is None:
        return {}
    names = [label.name for label in ROLES.labels] if document.pico_labels else []
    names += sorted(labels.label_names, key=reading_order)
    texts: dict[str, list[str]] = {spell_out(name): [] for name in names}
    for sentence, label in zip(document.sentences, labels.best, strict=True):
        if label is not None:
            texts.setdefault(spell_out(label), []).append(sentence)
    return {
        f"{name} (text)" if name.casefold() in taken else name: " ".join(sentences)
        for name, sentences in texts.items()
    }


def _flags(document: Document) -> list[str]:
    flags = [fact.text for fact in document.facts or () if fact.kind == NOTICE]
    if not document.abstract.strip():
        flags.append("No abstract")
    if document.not_english:
        flags.append("Not English")
    if first := document.duplicate_of:
        flags.append(f"Duplicate of record {first.position} in {first.file}")
    doubts = (each for each in document.other_copies if not each.merged)
    flags += (f"May repeat record {each.position} in {each.file}" for each in doubts)
    return flags


def _short_citation(citation: Citation) -> str:
    """The first author's surname and the year, as reviews name their studies."""
    words = citation.authors[0].split(",")[0].split() if citation.authors else []
    while len(words) > 1 and words[-1].isupper() and len(words[-1].replace(".", "")) <= 4:
        words.pop()
    initials = [
        index for index, word in enumerate(words[:-1]) if re.fullmatch(r"(?:\w\.-?)+", word)
    ]
    words = words[initials[-1] + 1 :] if initials else words
    if not words:
        return as_text(citation.id) or citation.pmid
    return " ".join([*words, str(citation.year)]).strip()


def _full_citation(citation: Citation) -> str:
    authors = citation.authors
    names = "; ".join(authors if len(authors) <= 3 else [*authors[:3], "et al"])
    parts = (names, citation.title.strip(), citation.journal.strip(), str(citation.year).strip())
    return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)


def _link(document: Document) -> str:
    if doi := _DOI.search(document.citation.doi):
        return "https://doi.org/" + quote(doi[0], safe="/():;", errors="replace")
    if re.fullmatch("[0-9]{1,9}", pmid := document.citation.pmid):
        return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    addresses = (
        as_text(value).strip().split("; ")[0]
        for name, value in document.own_fields().items()
        if name.casefold().rpartition("/")[2] in _LINK_FIELDS
    )
    return next(filter(_is_address, addresses), "")


def _is_address(text: str) -> bool:
    return text.isprintable() and bool(_WEB_ADDRESS.fullmatch(text))
