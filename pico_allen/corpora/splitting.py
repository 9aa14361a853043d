"""Divide a corpus into whole abstracts, the same way every time."""

from collections.abc import Mapping, Sequence

from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import OverlapIndex, text_key


def _position(abstract: Abstract) -> float:
    """From 0 to 1, by the text alone: ids in a spreadsheet are often just row numbers."""
    return int(text_key(abstract)[:8], 16) / 16**8


def split(abstracts: Sequence[Abstract], shares: Mapping[str, float]) -> dict[str, list[Abstract]]:
    """
    "train", and a part of about each of `shares`, such as `{"dev": 0.1}`.

    An abstract's part depends on its own text, so adding to a corpus moves nothing. Copies of an
    abstract follow the first. Only a tiny corpus is evened out: no part stays empty, or
    outgrows a "train" that was meant to be larger.
    """
    names = ["train", *(name for name, share in shares.items() if share > 0)]
    groups = _copies(abstracts)
    parts: dict[str, list[list[Abstract]]] = {name: [] for name in names}
    for group in groups:
        rest, chosen = _position(group[0]), "train"
        for name in names[1:]:
            if 0 <= rest < shares[name]:
                chosen = name
            rest -= shares[name]
        parts[chosen].append(group)
    for name in names[1:]:
        while len(parts[name]) > len(parts["train"]) and shares[name] < 1 - sum(shares.values()):
            parts[name].sort(key=lambda group: _position(group[0]))
            parts["train"].append(parts[name].pop())
    for part in parts.values():
        largest = max(parts.values(), key=len)
        if not part and (len(largest) > 1 or (largest and part is parts["train"])):
            part.append(min(largest, key=lambda group: _position(group[0])))
            largest[:] = [group for group in largest if group is not part[0]]
    return {name: [each for group in part for each in group] for name, part in parts.items()}


def _copies(abstracts: Sequence[Abstract]) -> list[list[Abstract]]:
    """The abstracts, with those that repeat an earlier one beside it."""
    seen = OverlapIndex()
    groups: list[list[Abstract]] = []
    for abstract in abstracts:
        if (earlier := seen.find(abstract)) is None:
            seen.add(abstract)
            groups.append([abstract])
        else:
            groups[earlier].append(abstract)
    return groups
