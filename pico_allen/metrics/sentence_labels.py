"""Sentence and span scores during training and evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training.metrics.metric import Metric
from overrides import overrides

from pico_allen.text.scoring import Gold, Predicted, Tally


@Metric.register("sentence_labels")
class SentenceLabelMetric(Metric):
    """
    Micro, macro, weighted and per-label scores of sentences and of spans, as fractions.
    `pico_allen.text.scoring` has the rules.

    In distributed training the workers' counts are summed only by `get_metric(reset=True)`, which
    every worker must call, so workers may see different numbers of batches.

    Registered as a `Metric` with name "sentence_labels".

    # Parameters

    labels : `Sequence[str]`
        The model's labels. Each has its per-label scores in every epoch, whether or not it occurs.
    """

    supports_distributed = True

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = list(labels)
        self._tally = Tally()

    @overrides(check_signature=False)
    def __call__(  # type: ignore[override]
        self, predicted: Sequence[Predicted], gold: Sequence[Gold]
    ) -> None:
        """
        # Parameters

        predicted : `Sequence[Sequence[str]]`
            For each abstract, a label for each sentence.
        gold : `Sequence[Sequence[tuple[str, ...] | None]]`
            For each abstract, the right labels of each sentence, or `None` to ignore it.
        """
        for abstract_predicted, abstract_gold in zip(predicted, gold, strict=True):
            self._tally.add(abstract_predicted, abstract_gold)

    @overrides
    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """This worker's `sentence_f1` and `span_f1` so far; with `reset`, every metric."""
        if not reset:
            return self._tally.headline()
        total = self._tally
        if is_distributed():
            tallies: list[Any] = [None] * torch.distributed.get_world_size()
            torch.distributed.all_gather_object(tallies, total)
            total = Tally()
            for tally in tallies:
                total.merge(tally)
        self.reset()
        return total.metrics(self._labels)

    @overrides
    def reset(self) -> None:
        self._tally = Tally()
