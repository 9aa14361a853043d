"""One readable line for each epoch."""

import sys
import time
from typing import Any

from allennlp.training import GradientDescentTrainer, TrainerCallback
from overrides import overrides


@TrainerCallback.register("epoch_line")
class EpochLine(TrainerCallback):
    """
    Prints each epoch's loss, dev scores and time to standard error. Registered as "epoch_line".

    # Parameters

    metrics : `list[str]`, optional (default = `["sentence_f1", "span_f1"]`)
        The dev metrics to show, as percentages unless their names end in "loss".
    """

    def __init__(self, serialization_dir: str, metrics: list[str] | None = None) -> None:
        super().__init__(serialization_dir)
        self._shown = metrics or ["sentence_f1", "span_f1"]
        self._since = time.monotonic()

    @overrides
    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        self._since = time.monotonic()

    @overrides
    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not is_primary:
            return
        parts = [f"epoch {epoch + 1:>2}/{trainer._num_epochs}"]
        if "training_loss" in metrics:
            parts.append(f"loss {metrics['training_loss']:7.3f}")
        parts += [
            f"dev {name} {_shown(name, metrics['validation_' + name])}"
            for name in self._shown
            if "validation_" + name in metrics
        ]
        parts.append(f"{time.monotonic() - self._since:4.0f} s")
        if metrics.get("best_epoch") == epoch:
            parts.append("best")
        print("  ".join(parts), file=sys.stderr, flush=True)
        self._since = time.monotonic()


def _shown(name: str, value: float) -> str:
    return f"{value:.3f}" if name.endswith("loss") else f"{100 * value:5.2f}"
