"""One self-contained web page of highlighted abstracts."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import cycle, groupby
from pathlib import Path

from pico_allen.formats.writers.shared.characters import printable
from pico_allen.formats.writers.shared.evidence_row import ELEMENTS, evidence_row
from pico_allen.record.annotations import Mention, Phrases
from pico_allen.record.document import Document
from pico_allen.record.facts import by_column
from pico_allen.record.schemes import PHRASES, spell_out
from pico_allen.text.highlights import highlight

_SHOWN_ABOVE = ("Study design", "Sample size", "Flags")
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Labelled abstracts</title>
<style>{style}</style>
</head>
<body>
<header><div>
<div class="bar"><h1>Labelled abstracts</h1><span class="bar" id="legend">{legend}</span>
<span id="count" role="status"></span></div>
<div class="bar" id="filters" hidden>
<input id="words" type="search" placeholder="Words, AND, OR, NOT" aria-label="Filter by words">
<select id="scope" aria-label="Where to look"><option value="">Anywhere</option>{scopes}</select>
<select id="design" aria-label="Study design"><option value="">Any design</option></select>
<label><input id="duplicates" type="checkbox"> Hide duplicates</label>
<label><input id="empty" type="checkbox"> Hide if no abstract</label>
</div>
</div></header>
<main>
"""
_FOOT = """</main>
<footer>Labelled by pico_allen's models, which make mistakes. Check what you rely on.</footer>
<script>{script}</script>
</body>
</html>
"""


def write(documents: Iterable[Document], path: Path) -> None:
    """Write the page. It fetches nothing, and needs its script only for filtering."""
    style, script = (
        (files(__package__) / f"html_page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    style += "".join(_label_style())
    head = _HEAD.format(
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        legend="".join(
            f'<label><input type="checkbox" data-label="{label}" autocomplete="off" checked> '
            f'<mark class="{label}">{name}</mark><i class="{label}"></i></label>'
            for label, name in ELEMENTS.items()
        ),
        scopes="".join(
            f'<option value="{label}">In {name.lower()}</option>'
            for label, name in ELEMENTS.items()
        ),
    )
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(head)
        for document in documents:
            file.writelines(_article(document))
        file.write(_FOOT.format(script=script))


def _label_style() -> Iterator[str]:
    """Each label's colours, underline and letter. Where phrases overlap, the first label wins."""
    lines = zip(PHRASES.labels, cycle(("solid", "dashed", "dotted")))
    for (name, _, _, colours), line in reversed(list(lines)):
        if colours:
            shown = f"body:not(.no-{name})"
            look = f"background: {colours.tint}; text-decoration: underline {line} {colours.line}"
            yield f"{shown} mark.{name} {{ {look} 2px; }}\n"
            yield f'{shown} i.{name}::before {{ content: "{name}"; background: {colours.dark}; }}\n'


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _escape(value: object) -> str:
    return html.escape(printable(str(value)))


def _article(document: Document) -> Iterator[str]:
    row = evidence_row(document)
    title, abstract = str(row["Title"]), str(row["Abstract"])
    phrases = document.phrases or Phrases([])
    marks = " data-duplicate" * bool(document.duplicate_of) + " data-empty" * (not abstract.strip())
    yield f'<article data-design="{_escape(row["Study design"] or "Design not stated")}"{marks}>'
    heading = _highlighted(title, phrases.within("title"), 0, len(title))
    yield f"<h2>{heading or _escape(row['Study'] or 'Untitled')}</h2>"

    study = row["Study"] if row["Authors"] else row["Year"]
    parts = [_escape(part) for part in (study, row["Journal"]) if part]
    if link := _escape(row["Link"]):
        parts.append(f'<a href="{link}" target="_blank" rel="noopener noreferrer">{link}</a>')
    if row["Source file"]:
        name = Path(str(row["Source file"])).name
        parts.append(_escape(f"record {row['Source record']} in {name}"))
    yield f'<p class="citation">{" · ".join(parts)}</p>'

    size = row["Sample size"]
    size = size and (f"n = {size:,}" if isinstance(size, int) else f"n = {size}")
    facts = [f"<span>{_escape(fact)}</span>" for fact in (row["Study design"], size) if fact]
    if decided := " · ".join(filter(None, document.decision or ())):
        facts.insert(0, f"<span>{_escape(decided)}</span>")
    if row["Flags"]:
        facts.append(f'<span class="flag">{_escape(row["Flags"])}</span>')
    if facts:
        yield f'<p class="facts">{" ".join(facts)}</p>'

    if cells := "".join(
        f"<div><b>{_escape(column)}</b> {_escape(row[column])}</div>"
        for column in by_column(document.facts or ())
        if column not in _SHOWN_ABOVE and row.get(column)
    ):
        yield f'<div class="cells">{cells}</div>'

    yield "<dl>"
    offsets = document.offsets
    labels = document.labels.best if document.labels else [None] * len(offsets)
    for label, group in groupby(zip(labels, offsets, strict=False), key=lambda pair: pair[0]):
        spans = [span for _, span in group]
        text = _highlighted(abstract, phrases.within("abstract"), spans[0][0], spans[-1][1])
        if label is not None:
            yield f"<dt>{_escape(spell_out(label))}</dt><dd>{text}</dd>"
        elif document.labels:
            yield f'<dt></dt><dd class="unlabelled">{text}</dd>'
        else:
            yield f"<dt>Abstract</dt><dd>{text}</dd>"
    yield "</dl></article>\n"


def _highlighted(text: str, phrases: Iterable[Mention], start: int, end: int) -> str:
    """`text[start:end]` as HTML, with each phrase marked and followed by its letter."""
    spans = [
        (phrase.start - start, phrase.end - start, phrase.label)
        for phrase in phrases
        if phrase.label in ELEMENTS
    ]
    pieces = highlight(text[start:end], spans)
    parts = []
    for index, (piece, labels) in enumerate(pieces, 1):
        if not labels:
            parts.append(_escape(piece))
            continue
        present = [label for label in ELEMENTS if label in labels]
        names = ", ".join(ELEMENTS[label] for label in present)
        parts.append(f'<mark class="{" ".join(present)}" title="{names}">{_escape(piece)}</mark>')
        following = pieces[index][1] if index < len(pieces) else frozenset()
        parts += (f'<i class="{label}"></i>' for label in present if label not in following)
    return "".join(parts)
