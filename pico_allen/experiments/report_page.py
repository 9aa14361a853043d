"""The report as one self-contained HTML page, with no script."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import jinja2

from pico_allen.experiments.figures import Axis, Cell, Heatmap, Plot, Series
from pico_allen.experiments.report import report_tables, shown
from pico_allen.experiments.tables import percent

_CURVE_TITLES = {"loss": "Loss", "sentence_f1": "Sentence F1 (%)", "span_f1": "Span F1 (%)"}


def _confusion(matrix: Mapping[str, Any]) -> Heatmap:
    cells = [[Cell(f"{n:,}", n / (sum(row) or 1)) for n in row] for row in matrix["counts"]]
    rows, columns = ([*map(shown, matrix[side])] for side in ("gold", "predicted"))
    return Heatmap("Confusion matrix", "gold", "predicted", rows, columns, cells)


def _transitions(transitions: Mapping[str, Any]) -> Heatmap:
    largest = max(abs(score) for row in transitions["scores"] for score in row) or 1
    cells = [[Cell(f"{s:.2f}", s / largest) for s in row] for row in transitions["scores"]]
    labels = [*map(shown, transitions["labels"])]
    return Heatmap("Learned transitions", "from", "to", labels, labels, cells)


def _lengths(rows: list[dict[str, Any]]) -> Plot:
    ticks = [(index, row["length"]) for index, row in enumerate(rows)]
    points = [(index, 100 * row["f1"]) for index, row in enumerate(rows)]
    notes = [f"F1 {percent(row['f1'])} on {row['gold']:,} gold spans" for row in rows]
    return Plot(
        "Span F1 by span length",
        Axis("span length in sentences", -0.5, len(rows) - 0.5, ticks),
        Axis.covering("span F1 (%)", [0, 100]),
        [Series("", "bars", points, notes)],
    )


def _calibration(bins: list[dict[str, Any]]) -> Plot:
    points = [(100 * row["confidence"], 100 * row["accuracy"]) for row in bins]
    return Plot(
        "Calibration",
        Axis.covering("confidence (%)", [0, 100]),
        Axis.covering("accuracy (%)", [0, 100]),
        [
            Series("calibrated", "guide", [(0, 0), (100, 100)]),
            Series("observed", "first", points, [f"{row['size']:,} sentences" for row in bins]),
        ],
    )


def _curves(runs: Mapping[str, list[dict[str, float]]]) -> Iterator[Plot]:
    for metric, title in _CURVE_TITLES.items():
        scale = 1 if metric == "loss" else 100
        series = []
        for run, epochs in runs.items():
            for name, part, style in (
                ("train", "training", "second"),
                ("dev", "validation", "first"),
            ):
                key = f"{part}_{metric}"
                if points := [(row["epoch"], scale * row[key]) for row in epochs if key in row]:
                    notes = [f"{run}, epoch {epoch}: {value:.4g}" for epoch, value in points]
                    series.append(Series(name, style, points, notes))
        if series:
            across, up = zip(*(point for line in series for point in line.points), strict=True)
            epoch_axis = Axis.covering("epoch", across, whole=True)
            yield Plot(title, epoch_axis, Axis.covering(title, up), series)


def render_page(report: Mapping[str, Any]) -> str:
    """The page for the content of a `report.json`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pico_allen.experiments"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, shown=shown)
    calibration, transitions = report["calibration"], report["transitions"]
    return environment.get_template("report.html").render(
        report=report,
        tables=report_tables(report),
        confusion=_confusion(report["confusion_matrix"]),
        lengths=_lengths(report["span_f1_by_length"]),
        calibration=calibration and _calibration(calibration["bins"]),
        curves=list(_curves(report["learning_curves"] or {})),
        transitions=transitions and _transitions(transitions),
    )
