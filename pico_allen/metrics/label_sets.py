"""Scores for sentences that may have several labels."""

from collections.abc import Sequence
from typing import Any

import torch.distributed
from allennlp.common.util import is_distributed
from allennlp.training.metrics.metric import Metric
from overrides import overrides

from pico_allen.metrics.sentence_labels import SentenceLabelMetric
from pico_allen.text.scoring import Gold
from pico_allen.text.set_scoring import SetTally


@Metric.register("label_sets")
class LabelSetMetric(SentenceLabelMetric):
    """
    The scores of `SetTally`, and those of "sentence_labels" for each sentence's first label.
    Registered as a `Metric` with name "label_sets".
    """

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__(labels)
        self._sets = SetTally()

    @overrides(check_signature=False)
    def __call__(  # type: ignore[override]
        self, predicted: Sequence[Sequence[Sequence[str]]], gold: Sequence[Gold]
    ) -> None:
        """Each has, for each abstract, the labels of each sentence."""
        super().__call__([[labels[0] for labels in abstract] for abstract in predicted], gold)
        for abstract_predicted, abstract_gold in zip(predicted, gold, strict=True):
            self._sets.add(abstract_predicted, abstract_gold)

    @overrides
    def get_metric(self, reset: bool = False) -> dict[str, float]:
        tallies: list[Any] = [self._sets]
        if reset and is_distributed():
            tallies *= torch.distributed.get_world_size()
            torch.distributed.all_gather_object(tallies, self._sets)
        total = SetTally()
        for tally in tallies:
            total.merge(tally)
        sets = total.metrics(self._labels) if reset else {"set_f1": total.counts.micro().f1}
        return super().get_metric(reset) | sets

    @overrides
    def reset(self) -> None:
        super().reset()
        self._sets = SetTally()
