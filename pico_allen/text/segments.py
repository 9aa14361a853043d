"""The runs that sentence labels form."""

from __future__ import annotations

from collections.abc import Sequence


def segments_of(labels: Sequence[str | None]) -> list[tuple[str, int, int]]:
    """
    The maximal runs of one label, as `(label, first, last)` with `last` inclusive.

    A `None` is skipped: it belongs to no run's edge and does not break a run.
    """
    segments: list[tuple[str, int, int]] = []
    for index, label in enumerate(labels):
        if label is None:
            continue
        if segments and segments[-1][0] == label:
            segments[-1] = (label, segments[-1][1], index)
        else:
            segments.append((label, index, index))
    return segments
