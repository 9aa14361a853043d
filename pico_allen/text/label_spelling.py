"""Labels as people type them: "Methods", "methods:" and "METHODS " are one label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection


def label_key(label: str) -> str:
    """What all spellings of a label share."""
    return " ".join(label.split()).casefold().rstrip(" .:\0") or label


def usual_spellings(used: Counter[str]) -> dict[str, str]:
    """For each spelling, in the order of `used`, the commonest one of the same label."""
    usual: dict[str, str] = {}
    for label, _ in used.most_common():
        usual.setdefault(label_key(label), " ".join(label.split()))
    return {label: usual[label_key(label)] for label in used}


def respeller(known: Collection[str]) -> Callable[[str], str]:
    """A function that gives a label's spelling in `known`, if there is exactly one."""
    keys = Counter(map(label_key, known))
    by_key = {label_key(label): label for label in known if keys[label_key(label)] == 1}
    return lambda label: label if label in known else by_key.get(label_key(label), label)
