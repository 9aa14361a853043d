"""A labelled abstract as a piece of HTML. Its styles are inline, since notebooks strip sheets."""

from __future__ import annotations

from html import escape
from itertools import cycle, groupby

from pico_allen.record.annotations import Mention
from pico_allen.record.document import Document
from pico_allen.record.schemes import PHRASES, spell_out
from pico_allen.text.highlights import highlight

# Pale, so that black text can be read on them in a light or a dark theme.
_TINTS = ("#e8e8e8", "#f3dcea", "#d6e9f5", "#fcecc8", "#d2efe6", "#f9dccb", "#f7f4c4")
_PHRASE_TINTS = {label.name: label.colours.tint for label in PHRASES.labels if label.colours}
_MARK = '<span style="background:{tint};color:#000;padding:1px 2px;border-radius:3px">{text}</span>'
_TAG = '<b style="font-size:75%">{}</b>'


def as_html(document: Document) -> str:
    """The title and the abstract, with its runs of sentences and its phrases marked."""
    mentions = document.phrases.mentions if document.phrases else []
    title, text, labels = document.citation.title, document.abstract, document.labels
    parts = [f"<p><b>{_marked(title, mentions, 'title', 0, len(title))}</b></p>"] * bool(title)
    tints = dict(zip(labels.label_names if labels else (), cycle(_TINTS)))
    every = labels.every if labels else [[]] * len(document.offsets)
    runs = []
    for names, group in groupby(zip(every, document.offsets, strict=False), key=lambda p: p[0]):
        spans = [span for _, span in group]
        run = _marked(text, mentions, "abstract", spans[0][0], spans[-1][1])
        if names:
            tag = _TAG.format(escape(" + ".join(map(spell_out, names))))
            # Phrases need the colours where there are any.
            tint = _TINTS[0] if mentions else tints.get(names[0], _TINTS[0])
            marked, plain = (tag, f" {run}") if mentions else (f"{tag} {run}", "")
            run = _MARK.format(tint=tint, text=marked) + plain
        runs.append(run)
    parts.append(f"<p>{' '.join(runs) or '<i>No abstract.</i>'}</p>")
    # The classes stop MathJax from reading a pair of dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.8">{"".join(parts)}</div>'
    )


def _marked(text: str, mentions: list[Mention], field: str, start: int, end: int) -> str:
    own = sorted({each.label for each in mentions} - _PHRASE_TINTS.keys())
    tints = dict(zip(own, cycle(_TINTS[1:]))) | _PHRASE_TINTS
    spans = [(m.start - start, m.end - start, m.label) for m in mentions if m.field == field]
    pieces = []
    for piece, labels in highlight(text[start:end], spans):
        if names := sorted(labels):
            inside = f"{escape(piece)} {_TAG.format(escape(' '.join(names)))}"
            pieces.append(_MARK.format(tint=tints[names[0]], text=inside))
        else:
            pieces.append(escape(piece))
    return "".join(pieces)
