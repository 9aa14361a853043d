"""Precision, recall and F1 where a sentence has a set of labels, all of which must be found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pico_allen.text.scoring import Gold, LabelCounts


@dataclass
class SetTally:
    """Running counts of (sentence, label) pairs. A sentence with no gold label is left out."""

    counts: LabelCounts = field(default_factory=LabelCounts)
    sentences: int = 0
    exact: int = 0

    def add(self, predicted: Sequence[Sequence[str] | str | None], gold: Gold) -> None:
        """Count one abstract. A lone predicted label is a set of one."""
        for guess, right in zip(predicted, gold, strict=True):
            if right:
                found = {guess} if isinstance(guess, str) else set(guess or ())
                self.counts.gold.update(set(right))
                self.counts.predicted.update(found)
                self.counts.correct.update(found.intersection(right))
                self.sentences += 1
                self.exact += found == set(right)

    def merge(self, other: SetTally) -> None:
        self.counts.merge(other.counts)
        self.sentences += other.sentences
        self.exact += other.exact

    def metrics(self, labels: Iterable[str] = ()) -> dict[str, float]:
        """Every metric as a fraction. Those of `labels` are there even if they never occurred."""
        metrics = {
            "set_macro_f1": self.counts.macro_f1(),
            "set_accuracy": self.exact / max(self.sentences, 1),
        }
        scores = {f"_{label}": self.counts.of(label) for label in [*labels, *self.counts.labels()]}
        for suffix, score in ({"": self.counts.micro()} | scores).items():
            metrics[f"set_f1{suffix}"] = score.f1
            metrics[f"set_precision{suffix}"] = score.precision
            metrics[f"set_recall{suffix}"] = score.recall
        return metrics
