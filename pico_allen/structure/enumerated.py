"""The brute-force twin of the dynamic programs, for testing them on tiny inputs."""

import copy
import itertools
from collections.abc import Callable, Iterator
from typing import Self

import torch
from overrides import overrides
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pico_allen.structure.distribution import Decoding, LabelDistribution


class EnumeratedDistribution(LabelDistribution):
    """
    Scores all `labels ** sentences` sequences of each abstract, and answers by definition.

    # Parameters

    score : `Callable[[int, list[int]], Tensor]`
        The finite scalar score of a label sequence, given its abstract's place in the batch.
    mask : `Tensor`
        Shape `(batch, sentences)`. False on padding.
    num_labels : `int`
        The number of labels.
    """

    def __init__(
        self, score: Callable[[int, list[int]], Tensor], mask: Tensor, num_labels: int
    ) -> None:
        self.mask = mask
        self.num_labels = num_labels
        # For each abstract, shapes (sequences, length) and (sequences,)
        self._sequences, self._scores = [], []
        for row, length in enumerate(mask.sum(1).tolist()):
            sequences = list(itertools.product(range(num_labels), repeat=length))
            self._sequences.append(torch.tensor(sequences, device=mask.device))
            self._scores.append(torch.stack([score(row, list(labels)) for labels in sequences]))

    def _allowed(self, allowed: Tensor | None) -> Iterator[tuple[Tensor, Tensor]]:
        """Each abstract's allowed sequences and their scores."""
        for row, (sequences, scores) in enumerate(zip(self._sequences, self._scores, strict=True)):
            if allowed is None:
                yield sequences, scores
            else:
                kept = allowed[row].T.gather(0, sequences).all(1)
                yield sequences[kept], scores[kept]

    def _weighted(self, allowed: Tensor | None) -> Iterator[tuple[int, list[int], float]]:
        """Every allowed sequence, with its abstract's place in the batch and its probability."""
        for row, (sequences, scores) in enumerate(self._allowed(allowed)):
            for labels, weight in zip(sequences.tolist(), scores.softmax(0).tolist(), strict=True):
                yield row, labels, weight

    @staticmethod
    def _runs(labels: list[int]) -> Iterator[tuple[int, int, int]]:
        for label, run in itertools.groupby(range(len(labels)), labels.__getitem__):
            positions = list(run)
            yield positions[0], positions[-1], label

    def _mapped(self, change: Callable[[Tensor], Tensor]) -> Self:
        twin = copy.copy(self)
        twin._scores = [change(scores) for scores in self._scores]
        return twin

    @overrides
    def log_partition(self, allowed: Tensor | None = None) -> Tensor:
        return torch.stack([scores.logsumexp(0) for _, scores in self._allowed(allowed)])

    @overrides
    def viterbi(self, allowed: Tensor | None = None) -> Tensor:
        best = [sequences[scores.argmax()] for sequences, scores in self._allowed(allowed)]
        labels = pad_sequence(best, batch_first=True)
        return torch.nn.functional.pad(labels, (0, self.mask.size(1) - labels.size(1)))

    @overrides
    def marginals(self, allowed: Tensor | None = None) -> Tensor:
        marginals = self._scores[0].new_zeros(*self.mask.shape, self.num_labels)
        for row, labels, weight in self._weighted(allowed):
            marginals[row, list(range(len(labels))), labels] += weight
        return marginals

    @overrides
    def span_marginals(self, allowed: Tensor | None = None) -> Tensor:
        spans = self._scores[0].new_zeros(*self.mask.shape, self.mask.size(1), self.num_labels)
        for row, labels, weight in self._weighted(allowed):
            for first, last, label in self._runs(labels):
                spans[row, first, last, label] += weight
        return spans

    @overrides
    def decode(self, allowed: Tensor | None = None) -> Decoding:
        labels, spans = self.viterbi(allowed), self.span_marginals(allowed)
        segments = spans.new_zeros(self.mask.shape)
        for row, present in enumerate(self.mask):
            for first, last, label in self._runs(labels[row, present].tolist()):
                segments[row, first : last + 1] = spans[row, first, last, label]
        return Decoding(labels, self.marginals(allowed), segments)

    @overrides(check_signature=False)
    def kl_divergence(self, other: Self) -> Tensor:
        divergences = []
        for own, others in zip(self._scores, other._scores, strict=True):
            reference = own.detach().log_softmax(0)
            divergences.append((reference.exp() * (reference - others.log_softmax(0))).sum())
        return torch.stack(divergences)

    @overrides(check_signature=False)
    def detach(self) -> Self:
        return self._mapped(Tensor.detach)

    @overrides(check_signature=False)
    def scaled(self, factor: float | Tensor) -> Self:
        return self._mapped(lambda scores: scores * factor)

    @overrides(check_signature=False)
    def shifted(self, offsets: Tensor) -> Self:
        twin = copy.copy(self)
        pairs = zip(self._sequences, self._scores, strict=True)
        twin._scores = [scores + offsets[sequences].sum(1) for sequences, scores in pairs]
        return twin
