"""What the parts of a corpus hold, and which abstracts they share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import gold_phrases
from pico_allen.text.same_text import OverlapIndex


def labels_in(abstract: Abstract) -> list[str]:
    """Its sentence labels and its phrases' labels, each as often as it is used."""
    of_sentences = [label for labels in abstract.labels or () for label in labels or ()]
    return of_sentences + [phrase.label for phrase in gold_phrases(abstract, None) or ()]


def summarise(parts: Mapping[str, Sequence[Abstract]]) -> dict[str, Any]:
    """Each part's sizes and labels, and for each pair the later part's abstracts in the earlier."""
    indexes = {name: OverlapIndex() for name in parts}
    sizes = {}
    for name, abstracts in parts.items():
        copies = 0
        for abstract in abstracts:
            copies += abstract in indexes[name]
            indexes[name].add(abstract)
        sizes[name] = {
            "abstracts": len(abstracts),
            "copies": copies,
            "sentences": sum(len(each.sentences) for each in abstracts),
            "unlabelled": sum((each.labels or []).count(None) for each in abstracts),
            "labels": dict(Counter(label for each in abstracts for label in labels_in(each))),
        }
    overlap = [
        {"first": first, "second": second, "abstracts": shared}
        for first, second in combinations(parts, 2)
        if (shared := [a.id or a.text[:40] for a in parts[second] if a in indexes[first]])
    ]
    return {"parts": sizes, "overlap": overlap}
