"""Labels as people read them, and the runs that they form."""

from __future__ import annotations

from collections.abc import Sequence

_PICO_NAMES = {
    "A": "Aim",
    "P": "Participants",
    "I": "Intervention",
    "O": "Outcome",
    "M": "Method",
    "R": "Results",
    "C": "Conclusions",
}


def spell_out(label: str) -> str:
    """
    The name that people see: `C` is "Conclusions" and `METHODS` is "Methods".

    A label in mixed case is taken to be spelled as its author wants it.
    """
    if label in _PICO_NAMES:
        return _PICO_NAMES[label]
    return label.capitalize() if label.isupper() or label.islower() else label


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
