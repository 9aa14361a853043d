"""Carry out one run in this process: train, record the result, label the test set."""

from __future__ import annotations

import copy
import gc
import logging
import shutil
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import logging as allennlp_logging
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.params import Params
from allennlp.common.util import prepare_environment
from allennlp.models.archival import CONFIG_NAME, archive_model
from allennlp.training import Checkpointer, GradientDescentTrainer, TrainerCallback
from overrides import overrides

import pico_allen
from pico_allen.experiments.runs import ARCHIVE, PREDICTIONS, RESULT, Diverged, Run
from pico_allen.experiments.storage import VERSION, read_epochs, write_json, write_jsonl
from pico_allen.files import whole_file
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.record.terminal import say

_PREDICTION_BATCH = 256


class _Progress(TrainerCallback):
    """A line an epoch on the console, while everything else goes to the run's log."""

    def __init__(self, run: Run, console: TextIO) -> None:
        super().__init__(str(run.folder))
        self._name = run.name
        self._console = console

    @overrides
    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        scores = ", ".join(
            f"{name} {metrics['validation_' + name]:.4f}"
            for name in ("loss", "sentence_f1", "span_f1")
            if "validation_" + name in metrics
        )
        print(f"{self._name}: epoch {epoch + 1}, dev {scores}", file=self._console, flush=True)


@contextmanager
def _logging_for(run: Run) -> Iterator[None]:
    """Send all output to the run's log, and warnings to the console too."""
    root = logging.getLogger()
    before = root.handlers, root.level, allennlp_logging.FILE_FRIENDLY_LOGGING
    with (run.folder / "out.log").open("a", encoding="utf-8", buffering=1) as log:
        to_log, to_console = logging.StreamHandler(log), logging.StreamHandler(sys.stderr)
        to_log.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        to_console.setFormatter(logging.Formatter(f"warning: {run.name}: %(message)s"))
        to_console.setLevel(logging.WARNING)
        root.handlers, allennlp_logging.FILE_FRIENDLY_LOGGING = [to_log, to_console], True
        root.setLevel(logging.INFO)
        try:
            with redirect_stdout(log), redirect_stderr(log):
                yield
        finally:
            root.handlers, level, allennlp_logging.FILE_FRIENDLY_LOGGING = before
            root.setLevel(level)


def _seconds(duration: str) -> float:
    """Read back `str(timedelta)`, such as "1 day, 2:03:04.5"."""
    days, _, clock = duration.rpartition(", ")
    hours, minutes, seconds = map(float, clock.split(":"))
    return (int(days.split()[0]) * 86400 if days else 0) + hours * 3600 + minutes * 60 + seconds


def _seconds_per_epoch(epochs: list[dict[str, Any]]) -> float:
    """The median. The trainer's clock starts again when a run is recovered."""
    ends = [_seconds(epoch["training_duration"]) for epoch in epochs]
    starts = [0.0, *ends[:-1]]
    return statistics.median(
        end - start if end > start else end for start, end in zip(starts, ends, strict=True)
    )


def _train(run: Run, device: int | None, console: TextIO, recovered: bool) -> None:
    params = Params(copy.deepcopy(run.config))
    write_json(run.folder / CONFIG_NAME, run.config)
    Meta.new().to_file(run.folder / META_NAME)
    for key in ("evaluation", "include_in_archive", "distributed"):
        params.pop(key, None)
    if device is not None:
        params["trainer"]["cuda_device"] = device
    prepare_environment(params)
    loop = TrainModel.from_params(params=params, serialization_dir=str(run.folder), local_rank=0)
    if isinstance(loop.trainer, GradientDescentTrainer):
        loop.trainer._callbacks.append(_Progress(run, console))
    try:
        metrics = loop.run()
    except (ValueError, torch.OutOfMemoryError) as error:
        if isinstance(error, ValueError) and "nan loss" not in str(error):
            raise
        raise Diverged(f"training failed: {error}", str(run.folder)) from None
    loop.finish(metrics)
    epochs = read_epochs(run.folder)
    parameters = list(loop.model.parameters())
    prefix = "best_validation_"
    result = {
        "version": VERSION,
        "dev": {
            name.removeprefix(prefix): value
            for name, value in metrics.items()
            if name.startswith(prefix) and isinstance(value, int | float)
        },
        "best_epoch": metrics["best_epoch"] + 1,
        "epochs": len(epochs),
        "seconds_per_epoch": _seconds_per_epoch(epochs),
        "parameters": sum(part.numel() for part in parameters),
        "trainable_parameters": sum(part.numel() for part in parameters if part.requires_grad),
        "recovered": recovered,
    }
    write_json(run.folder / RESULT, result)


def _predictions(run: Run, test_path: str, device: int | None) -> Iterator[dict[str, Any]]:
    if device is None:
        device = run.config["trainer"].get("cuda_device")
    if device is None:
        device = 0 if torch.cuda.is_available() else -1
    predictor = pico_allen.load(run.folder, cuda_device=device, cache_vectors=True)
    abstracts = [abstract for abstract, _ in read_corpus(test_path)]
    for start in range(0, len(abstracts), _PREDICTION_BATCH):
        batch = abstracts[start : start + _PREDICTION_BATCH]
        outputs = predictor.label_abstracts(batch, ignore_headings=True)
        for abstract, output in zip(batch, outputs, strict=True):
            yield abstract.to_record() | output


def carry_out(run: Run, device: int | None = None) -> None:
    """Do whatever is left to do of `run`, on `device` or else on the config's."""
    trained = (run.folder / RESULT).exists()
    recovered = not trained and Checkpointer(run.folder).find_latest_checkpoint() is not None
    if not trained:
        say(f"{run.name}: {'going on from its checkpoint' if recovered else 'training'}")
        if not recovered and run.folder.exists():
            shutil.rmtree(run.folder)
    run.folder.mkdir(parents=True, exist_ok=True)
    console = sys.stderr
    with _logging_for(run):
        if not trained:
            _train(run, device, console, recovered)
            gc.collect()  # The trainer and its callbacks hold the model in a cycle.
        for checkpoint in run.folder.glob("*_state_e*_b*.th"):
            checkpoint.unlink()
        if run.test_path and not (run.folder / PREDICTIONS).exists():
            write_jsonl(run.folder / PREDICTIONS, _predictions(run, run.test_path, device))
        if run.keep_archive and not (run.folder / ARCHIVE).exists():
            with whole_file(run.folder / ARCHIVE) as scratch:
                extras = run.config.get("include_in_archive")
                archive_model(run.folder, archive_path=scratch, include_in_archive=extras)
