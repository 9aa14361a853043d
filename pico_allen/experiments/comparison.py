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
from pico_allen.text.scoring import Score, Tally
from pico_allen.text.set_scoring import SetTally

METRICS = ("sentence_f1", "span_f1")

#: Gold records with the same value under this key are one abstract, labelled once for each seed.
UNIT = "resampling_unit"


def _score(metric: str, tally: Tally, sets: SetTally) -> Score:
    """`metric` is a level's name, "_f1", and for one label's score "_" and that label."""
    level, _, label = metric.partition("_f1")
    counts = (tally.levels() | {"set": sets.counts})[level]
    return counts.of(label[1:]) if label else counts.micro()


def _counts(
    gold: Sequence[GoldAbstract],
    predictions: Sequence[Prediction],
    metrics: Sequence[str] = METRICS,
) -> Counts:
    """Shape `(num_abstracts, num_metrics, 2)`."""
    tallies: dict[int | str, tuple[Tally, SetTally]] = {}
    for position, (entry, prediction) in enumerate(zip(gold, predictions, strict=True)):
        unit = entry.abstract.record.get(UNIT)
        key = position if unit is None else str(unit)
        tally, sets = tallies.setdefault(key, (Tally(), SetTally()))
        tally.add(prediction.labels, entry.labels)
        if any(metric.startswith("set") for metric in metrics):
            sets.add(prediction.label_sets or prediction.labels, entry.labels)
    scores = [[_score(metric, *both) for metric in metrics] for both in tallies.values()]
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
    per_label: Sequence[str] = (),
    label_sets: bool = False,
) -> dict[str, Any]:
    """
    Test every pair of the named `systems`, or each against the first, on sentence and span F1
    or, with `label_sets`, on set F1; and on the F1 of each label in `per_label`.
    Bonferroni's correction multiplies each P-value by the number of all those tests.
    """
    names = [name for name, _ in systems]
    metrics = ["set_f1"] if label_sets else list(METRICS)
    metrics += [f"{metrics[0]}_{label}" for label in dict.fromkeys(per_label)]
    # shape: (num_abstracts, num_systems, num_metrics, 2)
    counts = np.stack([_counts(gold, predictions, metrics) for _, predictions in systems], axis=1)
    scores = f1_of(counts.sum(axis=0))
    # shape: (resamples, num_systems, num_metrics)
    samples = bootstrap_f1(counts, resamples=resamples, seed=seed)
    rows: list[dict[str, Any]] = [{"name": name} for name in names]
    for system, row in enumerate(rows):
        for level, metric in enumerate(metrics):
            row[metric] = float(scores[system, level])
            row[f"{metric}_interval"] = percentile_interval(samples[:, system, level], alpha)
    pairs = [pair for pair in combinations(range(len(names)), 2) if not (against_first and pair[0])]
    tests = []
    for first, second in pairs:
        for level, metric in enumerate(metrics):
            both = counts[:, first, level], counts[:, second, level]
            p_value, exact = permutation_test(*both, permutations=permutations, seed=seed)
            corrected = min(1.0, p_value * len(pairs) * len(metrics))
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
    results = {"abstracts": len(counts), "metrics": metrics, "systems": rows, "tests": tests}
    return {"version": VERSION} | settings | results


def _with_interval(value: float, interval: Sequence[float], *, signed: bool = False) -> str:
    middle, low, high = (percent(figure, signed=signed) for figure in (value, *interval))
    return f"{middle} ({low}, {high})"


def comparison_tables(comparison: Mapping[str, Any]) -> list[Table]:
    """The scores and, for several systems, the tests."""
    alpha, tests = comparison["alpha"], comparison["tests"]
    metrics = comparison.get("metrics", METRICS)
    intervals = f"{100 * (1 - alpha):g}% bootstrap intervals"
    scores = Table(
        f"F1 in percent on {comparison['abstracts']:,} abstracts, with {intervals}.",
        ["system", *metrics],
        [
            [row["name"], *(_with_interval(row[m], row[f"{m}_interval"]) for m in metrics)]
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
