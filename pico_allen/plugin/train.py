"""What pico_allen adds to `allennlp train`, before and after the training itself."""

import argparse
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

from allennlp.commands import train
from allennlp.common import Params
from allennlp.common import logging as allennlp_logging

from pico_allen.archives.carried_models import base_of, use_carried_models
from pico_allen.archives.provenance import record_inputs
from pico_allen.files import PathLike
from pico_allen.log_level import console_level
from pico_allen.plugin.trainer_settings import check_trainer_settings

logger = logging.getLogger(__name__)


def prepare_training(params: Params, serialization_dir: PathLike) -> None:
    """Check what AllenNLP would not, note the inputs, and use the files of a starting archive."""
    config = params.params
    check_trainer_settings(config)
    _warn_of_a_leaking_vocabulary(config)
    record_inputs(Path(serialization_dir))
    # To train on from an archive, its carried tokenizers serve the dataset readers too.
    use_carried_models(config, base_of(config)[1])


def _warn_of_a_leaking_vocabulary(config: dict[str, Any]) -> None:
    vocabulary = config.get("vocabulary")
    kind = vocabulary.get("type") if isinstance(vocabulary, dict) else vocabulary
    is_counted = kind in (None, "from_instances", "extend")
    scored = (config.get(key) for key in ("validation_data_path", "test_data_path"))
    is_scored = any(path and path != config.get("train_data_path") for path in scored)
    if is_counted and is_scored and config.get("datasets_for_vocab_creation") is None:
        logger.warning(
            "the vocabulary will have dev and test words too, so scores may run high; "
            'set "datasets_for_vocab_creation": ["train"]'
        )


def prepare_global_logging(serialization_dir: PathLike, rank: int = 0, world_size: int = 1) -> None:
    """Log everything to out.log and warnings to standard error. Standard output is for results."""
    allennlp_logging.prepare_global_logging.__wrapped__(serialization_dir, rank, world_size)
    root = logging.getLogger()
    root.setLevel(min(console_level(), logging.INFO))
    for handler in root.handlers[:]:
        if isinstance(handler, logging.FileHandler):
            handler.setLevel(logging.NOTSET)
        elif handler.filters:  # Only the handler for standard output has a filter.
            root.removeHandler(handler)
        else:
            handler.setLevel(console_level())


def train_model_from_args(args: argparse.Namespace) -> None:
    """Train, and say in one line what was written."""
    train.train_model_from_args.__wrapped__(args)
    if args.dry_run:
        print(f"Dry run: wrote the vocabulary to {args.serialization_dir}", file=sys.stderr)
    else:
        print(_summary(args.serialization_dir), file=sys.stderr)


def _summary(folder: str) -> str:
    """Where a finished run is, and its scores by its validation metric."""
    summary = f"Wrote {os.path.join(folder, 'model.tar.gz')}"
    if not Path(folder, "metrics.json").is_file():
        return summary
    metrics = json.loads(Path(folder, "metrics.json").read_bytes())
    trainer = json.loads(Path(folder, "config.json").read_bytes())["trainer"]
    tracked = trainer.get("validation_metric") or "-loss"
    names = [name[1:] for name in ([tracked] if isinstance(tracked, str) else tracked)]
    keys = [prefix + name for prefix in ("best_validation_", "test_") for name in names]
    scores = ", ".join(f"{key} {metrics[key]:.4f}" for key in keys if key in metrics)
    return f"{summary} and metrics.json" + (f": {scores}" if scores else "")
