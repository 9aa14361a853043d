"""
Precision, recall and F1 of sentence labels, by sentence and by span.

Training, `compare` and `report` all count here, so they agree. The rules:

- A sentence whose gold is `None` is left out, and does not break a span.
- Where gold lists several labels, it is taken to be the prediction if that is among them, and
  otherwise the first.
- A span is a maximal run of one label. It is right if its label and both its ends are.
- A prediction of `None` is a miss: it costs recall but not precision.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Gold = Sequence[tuple[str, ...] | None]
Predicted = Sequence[str | None]
Span = tuple[str, int, int]

LEVELS = ("sentence", "span")


class Judgement(NamedTuple):
    """A scored sentence: its position in the abstract, its one gold label, and the prediction."""

    position: int
    gold: str
    predicted: str | None


def judge(predicted: Predicted, gold: Gold) -> list[Judgement]:
    """The sentences of one abstract that have gold labels, each resolved to a single one."""
    return [
        Judgement(position, guess if guess is not None and guess in right else right[0], guess)
        for position, (guess, right) in enumerate(zip(predicted, gold, strict=True))
        if right
    ]


def spans_of(labels: Predicted) -> set[Span]:
    """Maximal runs as (label, first, last). A `None` is in no span, and ends the one before."""
    spans, first = set(), 0
    for last, label in enumerate(labels):
        if last + 1 == len(labels) or labels[last + 1] != label:
            if label is not None:
                spans.add((label, first, last))
            first = last + 1
    return spans


class Score(NamedTuple):
    """The counts behind an F1. A ratio with nothing to divide by is 0."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


@dataclass
class LabelCounts:
    """Counts by label at one level, sentences or spans."""

    correct: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    gold: Counter[str] = field(default_factory=Counter)

    def labels(self) -> list[str]:
        """The labels seen in gold or in predictions, sorted."""
        return sorted(self.gold | self.predicted)

    def of(self, label: str) -> Score:
        return Score(self.correct[label], self.predicted[label], self.gold[label])

    def micro(self) -> Score:
        return Score(self.correct.total(), self.predicted.total(), self.gold.total())

    def macro_f1(self) -> float:
        """The plain mean over `labels()`: a label that never occurs does not count as a zero."""
        labels = self.labels()
        return sum(self.of(label).f1 for label in labels) / len(labels) if labels else 0.0

    def weighted_f1(self) -> float:
        """The mean over labels, each weighted by its number in gold."""
        total = self.gold.total()
        weighted = sum(self.of(label).f1 * self.gold[label] for label in self.labels())
        return weighted / total if total else 0.0

    def merge(self, other: LabelCounts) -> None:
        self.correct.update(other.correct)
        self.predicted.update(other.predicted)
        self.gold.update(other.gold)


@dataclass
class Tally:
    """Running counts over abstracts, at both levels."""

    sentence: LabelCounts = field(default_factory=LabelCounts)
    span: LabelCounts = field(default_factory=LabelCounts)

    def add(self, predicted: Predicted, gold: Gold) -> None:
        """Count one abstract. The two sequences have one entry for each sentence."""
        judgements = judge(predicted, gold)
        for _, right, guess in judgements:
            self.sentence.gold[right] += 1
            if guess is not None:
                self.sentence.predicted[guess] += 1
                self.sentence.correct[guess] += guess == right
        gold_spans = spans_of([judgement.gold for judgement in judgements])
        for span in gold_spans:
            self.span.gold[span[0]] += 1
        for span in spans_of([judgement.predicted for judgement in judgements]):
            self.span.predicted[span[0]] += 1
            self.span.correct[span[0]] += span in gold_spans

    def merge(self, other: Tally) -> None:
        self.sentence.merge(other.sentence)
        self.span.merge(other.span)

    def levels(self) -> dict[str, LabelCounts]:
        return {"sentence": self.sentence, "span": self.span}

    def headline(self) -> dict[str, float]:
        """Micro `sentence_f1` and `span_f1`, as fractions."""
        return {f"{level}_f1": counts.micro().f1 for level, counts in self.levels().items()}

    def metrics(self, labels: Iterable[str] = ()) -> dict[str, float]:
        """Every metric as a fraction. Those of `labels` are there even if they never occurred."""
        metrics = self.headline()
        for level, counts in self.levels().items():
            metrics[f"{level}_macro_f1"] = counts.macro_f1()
            metrics[f"{level}_weighted_f1"] = counts.weighted_f1()
        metrics["span_precision"] = self.span.micro().precision
        metrics["span_recall"] = self.span.micro().recall
        names = dict.fromkeys([*labels, *self.sentence.labels()])
        for level, counts in self.levels().items():
            for label in names:
                score = counts.of(label)
                metrics[f"{level}_precision_{label}"] = score.precision
                metrics[f"{level}_recall_{label}"] = score.recall
                metrics[f"{level}_f1_{label}"] = score.f1
        return metrics
