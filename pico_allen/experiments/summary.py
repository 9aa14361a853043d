"""The mean and spread of an experiment's runs."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from pico_allen.experiments.tables import Table, percent

_COSTS = {
    "parameters": ("parameters", ",.0f"),
    "trainable_parameters": ("trainable parameters", ",.0f"),
    "seconds_per_epoch": ("seconds an epoch", ".1f"),
    "epochs": ("epochs", ".1f"),
    "best_epoch": ("best epoch", ".1f"),
}
_SCORE_WORDS = {"f1", "precision", "recall", "accuracy"}


def spread(values: Sequence[float]) -> dict[str, Any]:
    """`std` is the sample standard deviation, or `None` for a single value."""
    mean = statistics.fmean(values)
    squares = sum((value - mean) ** 2 for value in values)
    return {
        "mean": mean,
        "std": (squares / (len(values) - 1)) ** 0.5 if len(values) > 1 else None,
        "min": min(values),
        "max": max(values),
        "runs": len(values),
    }


def spreads(runs: Sequence[Mapping[str, float]]) -> dict[str, dict[str, Any]]:
    """The spread of each metric over the runs that have it."""
    names = dict.fromkeys(name for run in runs for name in run)
    return {name: spread([run[name] for run in runs if name in run]) for name in names}


def summarise(results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The spread of every dev metric, test metric and cost of the runs."""
    parts = [part for part in ("dev", "test") if part in results[0]]
    summary: dict[str, Any] = {part: spreads([run[part] for run in results]) for part in parts}
    return summary | spreads([{name: run[name] for name in _COSTS} for run in results])


def _cell(figures: Mapping[str, Any] | None, style: str, scale: int = 1) -> str:
    if figures is None:
        return ""
    shown = [figures[key] for key in ("mean", "std") if figures[key] is not None]
    return " ± ".join(format(scale * figure, style) for figure in shown)


def summary_tables(summary: Mapping[str, Any]) -> list[Table]:
    """Every metric, the runs one by one, and the costs."""
    parts = [part for part in ("dev", "test") if part in summary]
    names = dict.fromkeys(name for part in reversed(parts) for name in summary[part])
    pooled = summary.get("pooled_test")
    rows = []
    for name in names:
        style = (".1f", 100) if _SCORE_WORDS & set(name.split("_")) else (".4g", 1)
        rows.append([name, *(_cell(summary[part].get(name), *style) for part in parts)])
        if pooled:
            rows[-1].append(percent(pooled[name]) if name in pooled else "")
    runs = summary["runs"]
    caption = f"Mean ± standard deviation over {len(runs)} {summary['protocol']}, in percent."
    if len(runs) == 1:
        caption = "Scores of one run, in percent."
    headline = [
        (part, name) for part in parts for name in ("sentence_f1", "span_f1") if name in names
    ]
    return [
        Table(caption, ["metric", *parts, *(["pooled test"] if pooled else [])], rows),
        Table(
            "Each run, at its best dev epoch.",
            ["run", "best epoch", *(f"{part} {name}" for part, name in headline)],
            [
                [run["name"], str(run["best_epoch"])]
                + [percent(run[part][name]) if name in run[part] else "" for part, name in headline]
                for run in runs
            ],
        ),
        Table(
            "Size and time.",
            ["measure", "mean ± standard deviation"],
            [[title, _cell(summary[name], style)] for name, (title, style) in _COSTS.items()],
        ),
    ]
