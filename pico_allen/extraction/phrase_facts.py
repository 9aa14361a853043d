"""The population, intervention and outcome: each label's phrases, without repeats."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.record.annotations import Mention
from pico_allen.record.annotator import FactAnnotator
from pico_allen.record.document import Document
from pico_allen.record.facts import PHRASE, Fact
from pico_allen.record.schemes import PHRASES

_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_JOINING = frozenset({"an", "the", "and", "or", "of", "in", "to", "for", "their", "was", "were"})


class PhraseFacts(FactAnnotator):
    """A fact for each phrase that says something new, the most probable first."""

    def find(self, document: Document) -> Iterator[Fact]:
        if (phrases := document.phrases) is None:
            return
        groups: dict[str, list[Mention]] = {label.name: [] for label in PHRASES.labels}
        for mention in phrases.mentions:
            groups.setdefault(mention.label, []).append(mention)
        for name, mentions in groups.items():
            label = PHRASES.get(name)
            kind = label.field if label else PHRASE
            details = {} if label else {"column": f"{name} phrases"}
            if phrases.origin == "user":
                details["from"] = "phrases"
            for _, start, end, text, probability, field in _without_repeats(mentions):
                value = " ".join(text.split()).strip(" ,;:.")
                yield Fact(kind, value, phrases.origin, field, start, end, probability, details)


def _without_repeats(mentions: list[Mention]) -> list[Mention]:
    """The phrases that say something that no longer one says, the most probable first."""
    # A phrase's key is its words, apart from case, plurals and words that only join others.
    kept: dict[str, Mention] = {}
    for mention in sorted(mentions, key=lambda mention: -mention.probability):
        words = [word for word in _WORD.findall(mention.text.casefold()) if word not in _JOINING]
        words = words[1:] if words[:1] == ["a"] else words  # But "vitamin A" is not "vitamin".
        if stems := [word.removesuffix("s") if len(word) > 3 else word for word in words]:
            kept.setdefault(f" {' '.join(stems)} ", mention)
    longer = ""
    for key in sorted(kept, key=len, reverse=True):
        if key in longer:
            del kept[key]
        else:
            longer += f"{key}|"
    return list(kept.values())
