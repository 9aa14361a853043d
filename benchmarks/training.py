"""What an epoch costs: semi-Markov against CRF, and adversarial losses against none."""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params

import pico_allen.components  # noqa: F401

CONFIGS = Path(__file__).resolve().parents[1] / "training_configs/nicta"
ADVERSARIAL = {"model.adversarial": {"epsilon": 4, "weight": 0.3}}
VIRTUAL = {"model.virtual_adversarial": {"epsilon": 4, "weight": 0.3}}
GROUPS = {
    "yamada": {
        "crf": {"model.decoder": {"type": "crf", "hidden_dim": None}},
        "semi_crf": {},
    },
    "light": {"plain": {}, "adversarial": ADVERSARIAL, "both": ADVERSARIAL | VIRTUAL},
}


def trainer_of(config: str, overrides: dict[str, Any], abstracts: int, folder: str) -> Any:
    shared = {"dataset_reader.max_instances": abstracts, "trainer.checkpointer": None}
    params = Params.from_file(CONFIGS / f"{config}.jsonnet", shared | overrides)
    trainer = TrainModel.from_params(params, serialization_dir=folder, local_rank=0).trainer
    for callback in trainer._callbacks:
        callback.on_start(trainer)
    return trainer


def seconds(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action(*arguments, **keywords)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start, result


def useful_share(trainer: Any) -> float:
    """The share of an epoch spent in the forward pass, the backward pass and the optimiser."""
    spent = []

    def timed(action: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **keywords: Any) -> Any:
            duration, result = seconds(action, *arguments, **keywords)
            spent.append(duration)
            return result

        return run

    with (
        mock.patch.object(trainer, "batch_outputs", timed(trainer.batch_outputs)),
        mock.patch.object(torch.Tensor, "backward", timed(torch.Tensor.backward)),
        mock.patch.object(trainer.optimizer, "step", timed(trainer.optimizer.step)),
    ):
        total, _ = seconds(trainer._train_epoch, 0)
    return sum(spent) / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="../shared/data")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--abstracts", type=int, default=240, help="of NICTA's training set")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    os.environ.update(PICO_DATA=args.data, PICO_ENCODER=args.encoder)

    for config, variants in GROUPS.items():
        with tempfile.TemporaryDirectory() as folder:
            trainers = {
                name: trainer_of(config, overrides, args.abstracts, folder)
                for name, overrides in variants.items()
            }
            # The first round fills the vector cache and warms up, and is not counted.
            rounds = [
                [seconds(trainer._train_epoch, 0)[0] for trainer in trainers.values()]
                for _ in range(args.rounds + 1)
            ][1:]
            baseline = next(iter(trainers))
            for index, name in enumerate(trainers):
                epoch = statistics.median(each[index] for each in rounds)
                ratio = statistics.median(each[index] / each[0] for each in rounds)
                print(f"{config} {name}: {epoch:.2f} s an epoch, {ratio:.2f}x {baseline}")
            share = useful_share(trainers[baseline])
            print(f"{config} {baseline}: {share:.0%} forward, backward and optimiser")


if __name__ == "__main__":
    main()
