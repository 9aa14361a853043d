"""What a report shows of a run's folder: its learning curves and learned transitions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pico_allen
from pico_allen.errors import InputError
from pico_allen.experiments.storage import read_epochs

_CURVES = ("loss", "sentence_f1", "span_f1")


def find_runs(folder: Path) -> list[Path]:
    """The folder itself if it is a run's, or else the runs of the cross-validation in it."""
    if (folder / "config.json").is_file():
        return [folder]
    runs = [
        path.parent for kind in ("fold", "seed") for path in folder.glob(f"{kind}_*/config.json")
    ]
    if not runs:
        raise InputError("is not the folder of a training run: no config.json", str(folder))
    return sorted(runs, key=lambda run: (len(run.name), run.name))


def learning_curves(runs: Sequence[Path]) -> dict[str, list[dict[str, float]]]:
    """For each run, the training and validation figures of each epoch, counted from 1."""
    names = [f"{part}_{name}" for name in _CURVES for part in ("training", "validation")]
    return {
        run.absolute().name: [
            {"epoch": metrics.get("epoch", index) + 1}
            | {name: metrics[name] for name in names if math.isfinite(metrics.get(name, math.nan))}
            for index, metrics in enumerate(read_epochs(run))
        ]
        for run in runs
    }


def learned_transitions(run: Path, order: Sequence[str]) -> dict[str, Any] | None:
    """The best epoch's scores between labels, those of `order` first. This imports torch."""
    model = pico_allen.load(run)._model
    scores = model.decoder.transition_scores() if hasattr(model, "decoder") else None
    if scores is None:
        return None
    own = list(model.labels)
    labels = [label for label in dict.fromkeys([*order, *own]) if label in own]
    positions = [own.index(label) for label in labels]
    rows = scores[positions][:, positions].tolist()
    return {"run": run.absolute().name, "labels": labels, "scores": rows}
