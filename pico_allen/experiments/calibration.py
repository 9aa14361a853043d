"""How well a model's confidence in its labels matches how often they are right."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple


class CalibrationBin(NamedTuple):
    """The `size` predictions with `low < confidence <= high`, and their means."""

    low: float
    high: float
    size: int
    confidence: float
    accuracy: float


def calibration_bins(
    confidences: Sequence[float], correct: Sequence[bool], bins: int = 15
) -> list[CalibrationBin]:
    """Those of `bins` equal-width bins that hold a prediction. The first also takes 0."""
    members: dict[int, list[tuple[float, bool]]] = {}
    for confidence, right in zip(confidences, correct, strict=True):
        index = min(int(confidence * bins), bins - 1)
        if index and confidence <= index / bins:
            index -= 1
        members.setdefault(index, []).append((confidence, right))
    return [
        CalibrationBin(
            index / bins,
            (index + 1) / bins,
            len(pairs),
            fmean(confidence for confidence, _ in pairs),
            fmean(right for _, right in pairs),
        )
        for index, pairs in sorted(members.items())
    ]


def expected_calibration_error(
    confidences: Sequence[float], correct: Sequence[bool], bins: int = 15
) -> float:
    """
    The gap between confidence and accuracy in each bin, averaged over predictions.

    # Parameters

    confidences : `Sequence[float]`
        For each prediction, the probability that the model gave to the label it chose.
    correct : `Sequence[bool]`
        Whether each was right.
    bins : `int`, optional (default = `15`)
        The number of equal-width bins between 0 and 1.
    """
    if len(confidences) == 0:
        raise ValueError("calibration needs at least one prediction")
    filled = calibration_bins(confidences, correct, bins)
    return sum(bin_.size * abs(bin_.accuracy - bin_.confidence) for bin_ in filled) / len(correct)
