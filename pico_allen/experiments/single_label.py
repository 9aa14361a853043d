"""Score only the sentences whose annotators gave them exactly one label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pico_allen.errors import InputError
from pico_allen.experiments.pairing import GoldAbstract, read_gold
from pico_allen.files import PathLike
from pico_allen.record.terminal import say
from pico_allen.streams import display_name
from pico_allen.text.same_text import text_key


def keep_single_label(gold: Sequence[GoldAbstract], path: PathLike) -> list[GoldAbstract]:
    """
    `gold`, with no label on each sentence that has several, or none, in the corpus at `path`.

    Abstracts are matched by their text, so `gold` may repeat them, or hold only some.
    """
    file = display_name(path)
    versions = {text_key(entry.abstract): entry.labels for entry in read_gold(path)}
    kept = []
    for entry in gold:
        version = versions.get(text_key(entry.abstract))
        if version is None:
            raise InputError(f"lacks {entry}", file)
        if len(version) != len(entry.labels):
            raise InputError(f"has {len(version)} sentences for {entry}", file)
        pairs = zip(entry.labels, version, strict=True)
        labels = [own if len(set(theirs or ())) == 1 else None for own, theirs in pairs]
        kept.append(replace(entry, labels=labels))
    before, after = (sum(bool(each) for e in part for each in e.labels) for part in (gold, kept))
    if not after:
        raise InputError("gives no sentence exactly one label", file)
    say(f"scoring the {after:,} of {before:,} sentences that have exactly one label in {file}")
    return kept
