"""The semi-Markov CRF over any span scores, in O(sentences² · labels + sentences · labels²)."""

import math
from typing import Self

import torch
from overrides import overrides
from torch import Tensor

from pico_allen.structure.distribution import Decoding
from pico_allen.structure.dynamic_program import DynamicProgram, Posterior, Scores
from pico_allen.structure.tensors import (
    at_least_float32,
    check_shape,
    last_sentences,
    normalised,
    run_edges,
    softmax_in_place,
)


class SemiMarkovDistribution(DynamicProgram):
    """
    The semi-Markov CRF of Sarawagi and Cohen (2004), with segments of every length. Neighbouring
    segments differ in label, so each label sequence has exactly one segmentation.

    # Parameters

    spans : `Tensor`
        Shape `(batch, first, last, labels)`. The score of sentences `first` to `last`, inclusive,
        being a segment. Ignored where `last` is before `first` or in the padding.
    mask : `Tensor`
        Shape `(batch, sentences)`. False on padding.
    transitions : `Tensor`
        Shape `(from, to)`, between segments. The diagonal is unused.
    start : `Tensor`
        Shape `(labels,)`. The first segment's extra score.
    end : `Tensor`
        Shape `(labels,)`. The last segment's extra score.
    emissions : `Tensor`, optional
        Shape `(batch, sentences, labels)`. The score of the sentence lying in a segment.
    """

    def __init__(
        self,
        spans: Tensor,
        mask: Tensor,
        *,
        transitions: Tensor,
        start: Tensor,
        end: Tensor,
        emissions: Tensor | None = None,
    ) -> None:
        batch, sentences, _, num_labels = spans.shape
        check_shape("spans", spans, (batch, sentences, sentences, num_labels))
        check_shape("mask", mask, (batch, sentences), torch.bool)
        check_shape("transitions", transitions, (num_labels, num_labels))
        check_shape("start", start, (num_labels,))
        check_shape("end", end, (num_labels,))
        # Shape: (first, last, labels, batch)
        spans = at_least_float32(spans).permute(1, 2, 3, 0).contiguous()
        # Shape: (first, last, 1, 1)
        ordered = mask.new_ones(sentences, sentences).triu()[..., None, None]
        # Shape: (sentences, 1, batch)
        present = mask.T.contiguous().unsqueeze(1)
        if emissions is not None:
            check_shape("emissions", emissions, (batch, sentences, num_labels))
            emissions = emissions.to(spans.dtype).permute(1, 2, 0).contiguous()
            spans = spans + torch.where(ordered, emissions, 0).cumsum(1)
        spans = torch.where(ordered & present, spans, -math.inf)
        same = torch.eye(num_labels, dtype=torch.bool, device=mask.device)
        label_scores = (transitions.masked_fill(same, -math.inf), start, end)
        per_abstract = (
            part.to(spans.dtype).unsqueeze(-1).expand(*part.shape, batch) for part in label_scores
        )
        super().__init__((spans, *per_abstract), mask, num_labels)

    @overrides
    def _forbid(self, scores: Scores, forbidden: Tensor) -> None:
        # A span is clean if the count of forbidden sentences does not rise along it.
        through = forbidden.cumsum(0, dtype=torch.int32)
        before = through - forbidden.int()
        scores[0].masked_fill_(through > before.unsqueeze(1), -math.inf)

    @overrides(check_signature=False)
    def shifted(self, offsets: Tensor) -> Self:
        check_shape("offsets", offsets, (self.num_labels,))
        spans, *others = self._scores
        positions = torch.arange(len(spans), device=spans.device)
        # Shape: (first, last, 1, 1)
        lengths = (positions - positions.unsqueeze(1) + 1)[..., None, None]
        return self._with_scores([spans + lengths * offsets.unsqueeze(-1), *others])

    @staticmethod
    def _endings(end: Tensor, mask: Tensor) -> Tensor:
        """Shape `(sentences, labels, batch)`: the score of the abstract ending at a sentence."""
        return torch.where(last_sentences(mask).T.contiguous().unsqueeze(1), end, -math.inf)

    @overrides
    def _sum_product(self, scores: Scores, mask: Tensor) -> Posterior:
        spans, transitions, start, end = scores
        sentences = len(spans)
        # Shape: (last, labels, batch). The score of all that follows a segment.
        future = self._endings(end, mask)
        # Shape: (sentences - 1, from, to, batch)
        changes = transitions.repeat(sentences - 1, 1, 1, 1)
        rows = [row[first:] for first, row in enumerate(spans.unbind())]
        steps, after = changes.unbind(), future.unsqueeze(2).unbind()

        # Backward: `spans` becomes the probability of a segment's end given its start and label,
        # and `changes` that of the next label given a segment's end and label.
        for first in reversed(range(sentences)):
            # Shape: (1, labels, batch)
            onward = softmax_in_place(rows[first].add_(future[first:]), 0)
            if first:
                continuing = softmax_in_place(steps[first - 1].add_(onward), 1)
                torch.maximum(after[first - 1], continuing, out=after[first - 1])
        log_partition = softmax_in_place(start.add_(onward[0]), 0)[0]

        # Forward: the conditional probabilities become joint ones.
        opened, closed = start, torch.zeros_like(future)
        closed_at = closed.unsqueeze(2).unbind()
        for first, row in enumerate(rows):
            if first:
                opened = steps[first - 1].mul_(closed_at[first - 1]).sum(0)
            closed[first:].add_(row.mul_(opened))
        ends = (closed * last_sentences(mask).T.unsqueeze(1)).sum(0)
        # The spans that end before they start were never touched, and are still -inf.
        return Posterior(log_partition, (spans.clamp_min_(0), changes.sum(0), start, ends))

    @overrides
    def viterbi(self, allowed: Tensor | None = None) -> Tensor:
        spans, transitions, start, end = self._working_copy(allowed)
        future = self._endings(end, self.mask)
        best_last, best_next = [], []
        for first in reversed(range(len(spans))):
            # Shape: (labels, batch)
            onward, width = (spans[first, first:] + future[first:]).max(0)
            best_last.append(width + first)
            continuing, following = (transitions + onward).max(1)
            best_next.append(following)
            if first:
                future[first - 1] = torch.maximum(future[first - 1], continuing)

        # Shape: (1, batch)
        label = (start + onward).argmax(0, keepdim=True)
        last = best_last[-1].gather(0, label)
        path = [label]
        for position in range(1, len(spans)):
            opens = last < position
            label = torch.where(opens, best_next[-1 - position].gather(0, label), label)
            last = torch.where(opens, best_last[-1 - position].gather(0, label), last)
            path.append(label)
        return (torch.cat(path).T * self.mask).contiguous()

    @overrides
    def span_marginals(self, allowed: Tensor | None = None) -> Tensor:
        return self._posterior(allowed).expectations[0].clamp_max_(1).permute(3, 0, 1, 2)

    @staticmethod
    def _sentence_marginals(spans: Tensor) -> Tensor:
        # Only sums of probabilities, never differences, so that zeros stay exact.
        sentences = spans.size(1)
        reaches = spans.new_ones(sentences, sentences).triu().unsqueeze(-1)
        return normalised(spans.cumsum(1).mul_(reaches).sum(2))

    @overrides
    def marginals(self, allowed: Tensor | None = None) -> Tensor:
        return self._sentence_marginals(self.span_marginals(allowed))

    @overrides
    def decode(self, allowed: Tensor | None = None) -> Decoding:
        labels, spans = self.viterbi(allowed), self.span_marginals(allowed)
        first, last = run_edges(labels, self.mask)
        rows = torch.arange(len(labels), device=labels.device).unsqueeze(1)
        return Decoding(labels, self._sentence_marginals(spans), spans[rows, first, last, labels])
