"""Cut abstracts into folds, keeping the copies of one abstract together."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence

from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import OverlapIndex, text_key


class _Groups:
    """Positions of abstracts, joined where `OverlapIndex` takes one for another."""

    def __init__(self, abstracts: Sequence[Abstract], keys: Sequence[str]) -> None:
        self._abstracts = abstracts
        firsts: dict[str, int] = {}
        self._parents = [firsts.setdefault(key, position) for position, key in enumerate(keys)]
        seen, repeats = OverlapIndex(), []
        for position, abstract in enumerate(abstracts):
            if abstract in seen:
                repeats.append(position)
            seen.add(abstract)
        if repeats:
            self._join(range(len(abstracts)), repeats)

    def root(self, position: int) -> int:
        while (parent := self._parents[position]) != position:
            self._parents[position] = position = self._parents[parent]
        return position

    def _join(self, candidates: Iterable[int], repeats: list[int]) -> None:
        """An index says whether it holds a copy but not which, so halve it until it holds one."""
        index = OverlapIndex()
        for position in repeats:
            index.add(self._abstracts[position])
        copies = [position for position in candidates if self._abstracts[position] in index]
        if len({self.root(position) for position in [*copies, *repeats]}) == 1:
            return
        if len(repeats) == 1:
            for position in copies:
                self._parents[self.root(position)] = self.root(repeats[0])
        else:
            middle = len(repeats) // 2
            self._join(copies, repeats[:middle])
            self._join(copies, repeats[middle:])


def assign_folds(abstracts: Sequence[Abstract], folds: int, seed: int) -> list[int]:
    """
    The fold of each abstract, from 0. It depends on the seed and on the set of texts, and not on
    their order, their file format or any library's random numbers.
    """
    keys = [text_key(abstract) for abstract in abstracts]
    joined = _Groups(abstracts, keys)
    groups: dict[int, list[int]] = {}
    for position in range(len(abstracts)):
        groups.setdefault(joined.root(position), []).append(position)
    if len(groups) < folds:
        raise InputError(f"{folds} folds need as many distinct abstracts; there are {len(groups)}")

    def order(group: list[int]) -> tuple[int, bytes]:
        key = min(keys[position] for position in group)
        return -len(group), hashlib.sha256(f"{seed} {key}".encode()).digest()

    assigned, sizes = [0] * len(abstracts), [0] * folds
    for group in sorted(groups.values(), key=order):
        fold = sizes.index(min(sizes))
        sizes[fold] += len(group)
        for position in group:
            assigned[position] = fold
    return assigned
