"""
A paired permutation test and a bootstrap for micro F1.

F1 is `2 * correct / (predicted + gold)`, so an abstract enters through two whole numbers. A
system's `counts` is an integer array with a row `(correct, predicted + gold)` for each abstract.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

_CELLS_AT_ONCE = 1 << 19
_TIE = 1e-12


class PermutationResult(NamedTuple):
    """`exact` is true where every way of swapping was tried."""

    p_value: float
    exact: bool


def f1_of(totals: NDArray) -> NDArray[np.float64]:
    """F1 from summed counts of shape `(..., 2)`."""
    return 2 * totals[..., 0] / np.maximum(totals[..., 1], 1)


def _chunks(rows: int, width: int) -> Iterator[range]:
    step = max(1, _CELLS_AT_ONCE // max(1, width))
    return (range(start, min(rows, start + step)) for start in range(0, rows, step))


def permutation_test(
    first: Counts, second: Counts, *, permutations: int = 10_000, seed: int = 0
) -> PermutationResult:
    """
    The two-sided P-value of the difference in F1, swapping the systems within abstracts.

    It is exact when the abstracts on which the systems differ allow no more than `permutations`
    ways to swap. Otherwise it is `(hits + 1) / (permutations + 1)`, which is never 0.
    """
    first_total, second_total = first.sum(axis=0), second.sum(axis=0)
    observed = abs(f1_of(first_total) - f1_of(second_total))
    # shape: (num_differing, 2)
    changes = (second - first)[(second != first).any(axis=1)]

    def hits(moved: NDArray) -> int:
        gaps = np.abs(f1_of(first_total + moved) - f1_of(second_total - moved))
        return int((gaps >= observed - _TIE).sum())

    ways = 1 << len(changes)
    if ways <= permutations:
        bits = np.arange(len(changes))
        swaps = (np.array(chunk)[:, None] >> bits & 1 for chunk in _chunks(ways, len(changes)))
        return PermutationResult(sum(hits(swap @ changes) for swap in swaps) / ways, True)

    # Abstracts with equal changes are interchangeable: only how many of them swap matters, and
    # that number is binomial. There are a few dozen kinds, however many abstracts there are.
    kinds, sizes = np.unique(changes, axis=0, return_counts=True)
    generator = np.random.default_rng(seed)
    found = sum(
        hits(generator.binomial(sizes, 0.5, size=(len(chunk), len(kinds))) @ kinds)
        for chunk in _chunks(permutations, len(kinds))
    )
    return PermutationResult((found + 1) / (permutations + 1), False)


def bootstrap_f1(counts: Counts, *, resamples: int = 10_000, seed: int = 0) -> NDArray[np.float64]:
    """
    F1 on resamples of the abstracts. `counts` has shape `(num_abstracts, ..., 2)` and the result
    `(resamples, ...)`. All systems see the same resamples, so their differences are paired.
    """
    size = len(counts)
    flat = counts.reshape(size, -1).astype(np.float64)
    generator = np.random.default_rng(seed)
    totals = []
    for chunk in _chunks(resamples, size):
        drawn = generator.integers(size, size=(len(chunk), size))
        drawn += size * np.arange(len(chunk))[:, None]
        # shape: (chunk_size, num_abstracts)
        weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        totals.append(weights.astype(np.float64) @ flat)
    return f1_of(np.concatenate(totals).reshape(resamples, *counts.shape[1:]))


def percentile_interval(samples: NDArray[np.float64], alpha: float) -> list[float]:
    """The central interval that holds `1 - alpha` of the samples."""
    return np.quantile(samples, [alpha / 2, 1 - alpha / 2]).tolist()
