"""Precision, recall and F1 of phrases, over words and over whole phrases."""

import re
from collections.abc import Sequence

import numpy
import torch
from allennlp.common.util import is_distributed
from allennlp.training.metrics import Metric
from overrides import overrides

from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase

_WORD = re.compile(r"\w+")
_LEVELS = ("word", "phrase", "close")
_CLOSE_ENOUGH = 0.8


def _count_close(phrases: set[tuple], others: set[tuple]) -> int:
    """How many of `phrases`, each a tuple of words, are close to one of `others`."""
    return sum(
        any(2 * len(words.intersection(o)) >= _CLOSE_ENOUGH * (len(words) + len(o)) for o in others)
        for words in map(set, phrases)
    )


@Metric.register("phrases")
class PhraseMetric(Metric):
    """
    Registered as "phrases". Gives `word_f1`, `phrase_f1` and `close_f1`, the means over labels,
    and `{word,phrase,close}_{precision,recall,f1}_LABEL`.

    A word is a run of letters and digits, and has a label if any of it lies in such a phrase.
    A phrase is right if it has exactly a gold phrase's words, and close if its F1 over words with
    one is at least 0.8. Gold words in headings, which no model sees, count as missed.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = list(labels)
        # Right, predicted and gold, for each level and label.
        self._counts = numpy.zeros((len(_LEVELS), len(labels), 3), dtype=numpy.int64)

    @overrides(check_signature=False)
    def __call__(  # type: ignore[override]
        self, abstract: Abstract, predicted: Sequence[Phrase], gold: Sequence[Phrase]
    ) -> None:
        edges = {
            in_title: numpy.array([word.span() for word in _WORD.finditer(text)]).reshape(-1, 2)
            for in_title, text in ((False, abstract.text), (True, abstract.title))
        }

        def words_of(phrase: Phrase) -> tuple[tuple[bool, int], ...]:
            starts, ends = edges[phrase.in_title].T
            first, after = ends.searchsorted(phrase.start, "right"), starts.searchsorted(phrase.end)
            return tuple((phrase.in_title, index) for index in range(first, after))

        for index, label in enumerate(self._labels):
            ours, theirs = (
                {words_of(phrase) for phrase in side if phrase.label == label} - {()}
                for side in (predicted, gold)
            )
            levels: list[tuple[set, set]] = [
                (set().union(*ours), set().union(*theirs)),
                (ours, theirs),
            ]
            for level, (found, wanted) in enumerate(levels):
                self._counts[level, index] += len(found & wanted), len(found), len(wanted)
            close = min(_count_close(ours, theirs), _count_close(theirs, ours))
            self._counts[-1, index] += close, len(ours), len(theirs)

    @overrides
    def get_metric(self, reset: bool = False) -> dict[str, float]:
        counts = self._counts
        if reset and is_distributed():
            gathered = [counts] * torch.distributed.get_world_size()
            torch.distributed.all_gather_object(gathered, counts)
            counts = numpy.sum(gathered, axis=0)
        metrics = {}
        for level, (right, found, wanted) in zip(_LEVELS, counts.transpose(0, 2, 1), strict=True):
            scores = {
                "precision": right / found.clip(min=1),
                "recall": right / wanted.clip(min=1),
                "f1": 2 * right / (found + wanted).clip(min=1),
            }
            metrics[f"{level}_f1"] = float(scores["f1"].mean())
            for name, values in scores.items() if reset else ():
                for label, value in zip(self._labels, values.tolist(), strict=True):
                    metrics[f"{level}_{name}_{label}"] = value
        if reset:
            self.reset()
        return metrics

    @overrides
    def reset(self) -> None:
        self._counts = numpy.zeros_like(self._counts)
