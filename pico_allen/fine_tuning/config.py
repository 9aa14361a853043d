"""The training config that takes an archive further."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from allennlp.models import Archive

from pico_allen.archives.carried_models import objects_in
from pico_allen.fine_tuning.label_plan import LabelPlan
from pico_allen.fine_tuning.tasks import Task

Config = dict[str, Any]

START_VOCABULARY = "starting_vocabulary"

_READER_KEYS = ("tokenizer", "token_indexers", "normalisation")
# Fitted to the old training data.
_STALE_KEYS = {"initializer", "class_weights", "temperature", "thresholds", "unmarked_labels"}
# The user's data has no answers, so a ranker would fall behind the layers that it reads.
_STALE_KEYS |= {"extra_output_layers", "ranked_labels"}
_RATE = 1e-3
# Transition scores have far to travel, and a transformer must move very little.
_OTHER_RATES = {"decoder.transitions": 2e-2, "transformer_model": 2e-5}


def model_config(
    start: Archive,
    path: str,
    plan: LabelPlan,
    similar: Mapping[str, str],
    unmarked: Sequence[str],
    most_labels: int | None,
) -> Config:
    """The archive's model with `plan`'s labels. `most_labels` asks for a multi-label decoder."""
    old = copy.deepcopy(start.config.params["model"])
    model = {key: value for key, value in old.items() if key not in _STALE_KEYS}
    for component in objects_in(model):
        component.pop("pretrained_file", None)
    model["initializer"] = {"archive": path, "similar_labels": dict(similar)}
    if plan.is_new:
        model.pop("heading_map", None)
    if unmarked:
        model["unmarked_labels"] = list(unmarked)
    if thresholds := {k: v for k, v in (old.get("thresholds") or {}).items() if k in unmarked}:
        model["thresholds"] = thresholds
    if most_labels:
        decoder = model["decoder"] if isinstance(model.get("decoder"), dict) else {}
        layer = {key: decoder[key] for key in ("hidden_dim", "dropout") if key in decoder}
        model["decoder"] = layer | {"type": "multi_label", "most_labels": most_labels}
    return model


def training_config(
    start: Archive, model: Config, task: Task, labels: list[str], folder: Path, epochs: int
) -> Config:
    """The whole config, for `train.jsonl` and `dev.jsonl` in `folder`."""
    old = start.config.params
    reader = {key: value for key, value in old["dataset_reader"].items() if key in _READER_KEYS}
    weights = [name for name, each in start.model.named_parameters() if each.requires_grad]
    groups = [
        [[pattern], {"lr": rate}]
        for pattern, rate in _OTHER_RATES.items()
        if any(pattern in name for name in weights)
    ]
    is_transformer = any("transformer_model" in name for name in weights)
    return {
        "dataset_reader": copy.deepcopy(reader) | {"type": task.reader, "labels": labels},
        "train_data_path": str(folder / "train.jsonl"),
        "validation_data_path": str(folder / "dev.jsonl"),
        "vocabulary": {"type": "from_files", "directory": str(folder / START_VOCABULARY)},
        "model": model,
        "data_loader": {"batch_size": 4 if is_transformer else 8, "shuffle": True},
        "validation_data_loader": {"batch_size": 16},
        "trainer": {
            "num_epochs": epochs,
            "validation_metric": [f"+{name}" for name in task.headline],
            "optimizer": {"type": "adamw", "lr": _RATE, "parameter_groups": groups},
            "learning_rate_scheduler": {"type": "slanted_triangular", "cut_frac": 0.1},
            "no_grad": (old.get("trainer") or {}).get("no_grad"),
            "grad_norm": 5.0,
            "use_amp": "auto",
            # The architecture has trained already, and a stock part may fail this check.
            "run_confidence_checks": False,
            "checkpointer": {"keep_most_recent_by_count": 1, "save_every_num_batches": 500},
            "callbacks": [{"type": "epoch_line", "metrics": task.headline}],
        },
    }
