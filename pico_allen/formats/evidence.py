"""What a reviewer wants to know of one labelled record: its row of the evidence table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import quote

from pico_allen.formats.labelled import Record, as_text, original_fields, source_of
from pico_allen.text.labels import spell_out
from pico_allen.text.sample_size import sample_size
from pico_allen.text.study_design import WITHOUT_SAMPLE, study_design

#: The phrase labels, and the heading of each one's column.
ELEMENTS = {"P": "Population", "I": "Intervention", "O": "Outcome"}

#: The columns that come before the text under each role, and those that come after it.
LEADING_COLUMNS = (
    *("Study", "Title", "Link", "Study design", "Sample size", *ELEMENTS.values()),
    *(f"{name} sentence" for name in ELEMENTS.values()),
)
TRAILING_COLUMNS = (
    *(
        "Flags",
        "Citation",
        "Authors",
        "Year",
        "Journal",
        "Keywords",
        "DOI",
        "PMID",
        "ID",
        "Abstract",
    ),
    *("Source file", "Source record"),
)

_ROLES = ("Background", "Objective", "Methods", "Results", "Conclusions")
_USUAL_ORDER = (
    *("background", "objective", "aim", "study design", "participants", "population"),
    *("intervention", "method", "outcome", "result", "conclusion"),
)
_SENTENCE_LABELS = {
    "P": ("p", "population", "participants"),
    "I": ("i", "intervention"),
    "O": ("o", "outcome"),
}
_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_JOINING = frozenset({"an", "the", "and", "or", "of", "in", "to", "for", "their", "was", "were"})
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#][^\s\"<>\\]*)?", re.ASCII | re.I)
_LINK_FIELDS = ("url", "ur", "link", "full text link", "links")


def summarise(record: Record) -> dict[str, str | int]:
    """
    A labelled record's row of the evidence table, from column heading to cell.

    A cell with nothing to say is `""`. A combined record has every column. The plain record of a
    user's archive has a column for each of its sentence labels, and the phrase and best-sentence
    columns only if its model can fill them. `Link` is always an `http` or `https` address.
    """
    sentences = record.get("sentences") or []
    roles = [None if label is None else spell_out(label) for label in record.get("labels") or []]
    title = as_text(record.get("title"))
    design = study_design(title, sentences, roles)
    size = None if design in WITHOUT_SAMPLE else sample_size(sentences, roles)
    source = source_of(record)
    year = record.get("year")
    return {
        "Study": _short_citation(record),
        "Title": title,
        "Link": _link(record),
        "Study design": design or "",
        "Sample size": size or "",
        **_phrase_cells(record),
        **_best_sentence_cells(record),
        **_role_cells(record, roles),
        "Flags": "; ".join(_flags(record)),
        "Citation": _citation(record),
        "Authors": as_text(record.get("authors")),
        "Year": year if type(year) is int else as_text(year),
        "Journal": as_text(record.get("journal")),
        "Keywords": as_text(record.get("keywords")),
        "DOI": as_text(record.get("doi")),
        "PMID": as_text(record.get("pmid")),
        "ID": as_text(record.get("id", record.get("abstract_id"))),
        "Abstract": as_text(record.get("abstract")),
        "Source file": as_text(source.get("file")),
        "Source record": position if type(position := source.get("position")) is int else "",
    }


def _phrase_cells(record: Record) -> dict[str, str]:
    if "phrases" not in record:
        return {}
    found: dict[str, list[Record]] = {label: [] for label in ELEMENTS}
    for phrase in [*(record.get("title_phrases") or []), *record["phrases"]]:
        found.setdefault(phrase["label"], []).append(phrase)
    return {
        ELEMENTS.get(label, f"{label} phrases"): "; ".join(_without_repeats(phrases))
        for label, phrases in found.items()
    }


def _without_repeats(phrases: list[Record]) -> list[str]:
    """The phrases that say something that no longer one says, the most probable first."""
    # A phrase's key is its words, apart from case, plurals and words that only join others.
    texts: dict[str, str] = {}
    for phrase in sorted(phrases, key=lambda phrase: -phrase["probability"]):
        words = [word for word in _WORD.findall(phrase["text"].casefold()) if word not in _JOINING]
        words = words[1:] if words[:1] == ["a"] else words  # But "vitamin A" is not "vitamin".
        stems = [word.removesuffix("s") if len(word) > 3 else word for word in words]
        if stems:
            texts.setdefault(
                f" {' '.join(stems)} ", " ".join(phrase["text"].split()).strip(" ,;:.")
            )
    longer = ""
    for key in sorted(texts, key=len, reverse=True):
        if key in longer:
            del texts[key]
        else:
            longer += f"{key}|"
    return list(texts.values())


def _best_sentence_cells(record: Record) -> dict[str, str]:
    prefix = "pico_" if "pico_labels" in record else ""
    probabilities = record.get(f"{prefix}probabilities") or []
    known = {label.casefold(): label for row in probabilities for label in row or ()}
    cells = {}
    for element, names in _SENTENCE_LABELS.items():
        label = next((known[name] for name in names if name in known), None)
        if label or "phrases" in record:
            cells[f"{ELEMENTS[element]} sentence"] = _best_sentence(record, prefix, element, label)
    return cells


def _best_sentence(record: Record, prefix: str, element: str, label: str | None) -> str:
    """Of the sentences with the element's label, or else with its phrases, the most probable."""
    sentences = record.get("sentences") or []
    labels = record.get(f"{prefix}labels") or [None] * len(sentences)
    probabilities = record.get(f"{prefix}probabilities") or [None] * len(sentences)
    phrases = [phrase for phrase in record.get("phrases") or [] if phrase["label"] == element]
    best, best_rank = "", (False, 0.0)
    for index, (start, end) in enumerate(record.get("offsets") or []):
        inside = [phrase["probability"] for phrase in phrases if start <= phrase["start"] < end]
        has_label = label is not None and labels[index] == label
        score = (probabilities[index] or {}).get(label, 0.0) + 0.1 * max(inside, default=0.0)
        if (has_label or inside) and (has_label, score) > best_rank:
            best, best_rank = sentences[index], (has_label, score)
    return best


def _role_cells(record: Record, roles: list[str | None]) -> dict[str, str]:
    names = [*_ROLES] if "pico_labels" in record else []
    first: Record = next((row for row in record.get("probabilities") or [] if row), {})
    names += sorted(map(spell_out, first), key=_reading_order)
    texts: dict[str, list[str]] = {name: [] for name in names}
    for sentence, role in zip(record.get("sentences") or [], roles, strict=False):
        if role is not None:
            texts.setdefault(role, []).append(sentence)
    taken = {name.casefold() for name in (*LEADING_COLUMNS, *TRAILING_COLUMNS)}
    if "phrases" not in record:
        taken -= {name.casefold() for name in ELEMENTS.values()}
    return {
        f"{name} (text)" if name.casefold() in taken else name: " ".join(sentences)
        for name, sentences in texts.items()
    }


def _reading_order(name: str) -> tuple[int, str]:
    """Where a label usually comes in an abstract; labels that we do not know come last."""
    ranks = (rank for rank, start in enumerate(_USUAL_ORDER) if name.casefold().startswith(start))
    return next(ranks, len(_USUAL_ORDER)), name


def _flags(record: Record) -> list[str]:
    flags = []
    if not as_text(record.get("abstract")).strip():
        flags.append("No abstract")
    if record.get("not_english"):
        flags.append("Not English")
    if isinstance(first := record.get("duplicate_of"), Mapping):
        flags.append(f"Duplicate of record {first.get('position')} in {first.get('file')}")
    return flags


def authors_of(record: Record) -> list[str]:
    """The authors' names, whether the record has them as a list or as one string."""
    authors = record.get("authors")
    names = authors if isinstance(authors, list) else as_text(authors).split(";")
    return [name for name in (as_text(name).strip() for name in names) if name]


def _short_citation(record: Record) -> str:
    """The first author's surname and the year, as reviews name their studies."""
    authors = authors_of(record)
    words = authors[0].split(",")[0].split() if authors else []
    while len(words) > 1 and words[-1].isupper() and len(words[-1].replace(".", "")) <= 4:
        words.pop()
    initials = [
        index for index, word in enumerate(words[:-1]) if re.fullmatch(r"(?:\w\.-?)+", word)
    ]
    words = words[initials[-1] + 1 :] if initials else words
    if not words:
        return as_text(record.get("id", record.get("pmid", record.get("abstract_id"))))
    return " ".join([*words, as_text(record.get("year"))]).strip()


def _citation(record: Record) -> str:
    authors = authors_of(record)
    names = "; ".join(authors if len(authors) <= 3 else [*authors[:3], "et al"])
    parts = (names, *(as_text(record.get(key)).strip() for key in ("title", "journal", "year")))
    return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)


def _link(record: Record) -> str:
    if doi := _DOI.search(as_text(record.get("doi"))):
        return "https://doi.org/" + quote(doi[0], safe="/():;", errors="replace")
    if re.fullmatch("[0-9]{1,9}", pmid := as_text(record.get("pmid"))):
        return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    for name, value in original_fields(record).items():
        if name.casefold().rpartition("/")[2] in _LINK_FIELDS:
            address = as_text(value).strip().split("; ")[0]
            if address.isprintable() and _WEB_ADDRESS.fullmatch(address):
                return address
    return ""
