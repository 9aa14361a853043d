"""Compare systems on one test set: scores with intervals, and a test for each pair."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from pico_allen.experiments.pairing import GoldAbstract, Prediction
from pico_allen.experiments.significance import (
    Counts,
    bootstrap_f1,
    f1_of,
    percentile_interval,
    permutation_test,
)
from pico_allen.experiments.storage import VERSION
from pico_allen.experiments.tables import Table, percent
from pico_allen.text.scoring import Tally

METRICS = ("sentence_f1", "span_f1")

#: Gold records with the same value under this key are one abstract, labelled once for each seed.
UNIT = "resampling_unit"


def _counts(gold: Sequence[GoldAbstract], predictions: Sequence[Prediction]) -> Counts:
    """Shape `(num_abstracts, num_metrics, 2)`."""
    tallies: dict[int | str, Tally] = {}
    for position, (entry, prediction) in enumerate(zip(gold, predictions, strict=True)):
        unit = entry.abstract.record.get(UNIT)
        key = position if unit is None else str(unit)
        tallies.setdefault(key, Tally()).add(prediction.labels, entry.labels)
    scores = [(tally.sentence.micro(), tally.span.micro()) for tally in tallies.values()]
    return np.array([[(s.correct, s.predicted + s.gold) for s in pair] for pair in scores])


def compare(
    gold: Sequence[GoldAbstract],
    systems: Sequence[tuple[str, Sequence[Prediction]]],
    *,
    against_first: bool = False,
    permutations: int = 10_000,
    resamples: int = 10_000,
    alpha: float = 0.05,
    seed: int = 0,
) -> dict[str, Any]:
    """
    Test every pair of the named `systems`, or each against the first, on both metrics.
    Bonferroni's correction multiplies each P-value by the number of all those tests.
    """
    names = [name for name, _ in systems]
    # shape: (num_abstracts, num_systems, num_metrics, 2)
    counts = np.stack([_counts(gold, predictions) for _, predictions in systems], axis=1)
    scores = f1_of(counts.sum(axis=0))
    # shape: (resamples, num_systems, num_metrics)
    samples = bootstrap_f1(counts, resamples=resamples, seed=seed)
    rows: list[dict[str, Any]] = [{"name": name} for name in names]
    for system, row in enumerate(rows):
        for level, metric in enumerate(METRICS):
            row[metric] = float(scores[system, level])
            row[f"{metric}_interval"] = percentile_interval(samples[:, system, level], alpha)
    pairs = [pair for pair in combinations(range(len(names)), 2) if not (against_first and pair[0])]
    tests = []
    for first, second in pairs:
        for level, metric in enumerate(METRICS):
            both = counts[:, first, level], counts[:, second, level]
            p_value, exact = permutation_test(*both, permutations=permutations, seed=seed)
            corrected = min(1.0, p_value * len(pairs) * len(METRICS))
            gaps = samples[:, second, level] - samples[:, first, level]
            tests.append(
                {
                    "first": names[first],
                    "second": names[second],
                    "metric": metric,
                    "difference": float(scores[second, level] - scores[first, level]),
                    "interval": percentile_interval(gaps, alpha),
                    "p_value": p_value,
                    "exact": exact,
                    "corrected_p_value": corrected,
                    "significant": corrected <= alpha,
                }
            )
    settings = {"permutations": permutations, "resamples": resamples, "alpha": alpha, "seed": seed}
    results = {"abstracts": len(counts), "systems": rows, "tests": tests}
    return {"version": VERSION} | settings | results


def _with_interval(value: float, interval: Sequence[float], *, signed: bool = False) -> str:
    middle, low, high = (percent(figure, signed=signed) for figure in (value, *interval))
    return f"{middle} ({low}, {high})"


def comparison_tables(comparison: Mapping[str, Any]) -> list[Table]:
    """The scores and, for several systems, the tests."""
    alpha, tests = comparison["alpha"], comparison["tests"]
    intervals = f"{100 * (1 - alpha):g}% bootstrap intervals"
    scores = Table(
        f"F1 in percent on {comparison['abstracts']:,} abstracts, with {intervals}.",
        ["system", *METRICS],
        [
            [row["name"], *(_with_interval(row[m], row[f"{m}_interval"]) for m in METRICS)]
            for row in comparison["systems"]
        ],
    )
    differences = Table(
        f"Second minus first, with {intervals}. Two-sided paired permutation test by abstract "
        f"({comparison['permutations']:,} permutations), Bonferroni-corrected for {len(tests)} "
        f"tests, at level {alpha:g}.",
        ["first", "second", "metric", "difference", "p", "corrected p", "significant"],
        [
            [
                test["first"],
                test["second"],
                test["metric"],
                _with_interval(test["difference"], test["interval"], signed=True),
                f"{test['p_value']:.3g}" + (" (exact)" if test["exact"] else ""),
                f"{test['corrected_p_value']:.3g}",
                "yes" if test["significant"] else "no",
            ]
            for test in tests
        ],
        text_columns=3,
    )
    return [scores, differences] if tests else [scores]
