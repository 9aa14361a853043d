"""What pico_allen adds to `allennlp train`, before and after the training itself."""

import argparse
import json
import logging
import os
import sys
from pathlib import Path

from allennlp.commands import train
from allennlp.common import Params
from allennlp.common import logging as allennlp_logging

from pico_allen.archives.carried_models import base_of, use_carried_models
from pico_allen.files import PathLike
from pico_allen.log_level import console_level
from pico_allen.plugin.config_errors import unknown_key_error

_DISTRIBUTED_KEYS = {
    "cuda_devices",
    "ddp_accelerator",
    "num_nodes",
    "primary_address",
    "primary_port",
}


def prepare_training(params: Params) -> None:
    """Check the keys that AllenNLP would ignore, and use the files of a starting archive."""
    config = params.params
    if isinstance(config.get("distributed"), dict):
        for key in config["distributed"].keys() - _DISTRIBUTED_KEYS:
            raise unknown_key_error(key, _DISTRIBUTED_KEYS, "distributed.", "distributed training")
    # To train on from an archive, its carried tokenizers serve the dataset readers too.
    use_carried_models(config, base_of(config)[1])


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
