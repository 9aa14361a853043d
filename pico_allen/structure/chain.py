"""Linear-chain CRFs, in O(sentences · labels²) time."""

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


class ChainDistribution(DynamicProgram):
    """
    The linear-chain CRF of Lafferty et al. (2001). A sequence scores the sum of its emissions,
    of the transitions between neighbours, and of a start and an end score.

    # Parameters

    emissions : `Tensor`
        Shape `(batch, sentences, labels)`.
    mask : `Tensor`
        Shape `(batch, sentences)`. False on padding.
    transitions : `Tensor`, optional
        Shape `(from, to)`, or `(batch, sentences - 1, from, to)` to vary with the position.
        Without them the sentences are independent softmaxes.
    start : `Tensor`, optional
        Shape `(labels,)`. The first sentence's extra score.
    end : `Tensor`, optional
        Shape `(labels,)`. The last sentence's extra score.
    """

    # The chain's state is `phase * labels + label`. A segment's first sentence is in the first
    # phase and its other sentences are in the last, which in a plain chain are one and the same.
    _phases = 1

    def __init__(
        self,
        emissions: Tensor,
        mask: Tensor,
        *,
        transitions: Tensor | None = None,
        start: Tensor | None = None,
        end: Tensor | None = None,
    ) -> None:
        batch, sentences, states = emissions.shape
        check_shape("mask", mask, (batch, sentences), torch.bool)
        emissions = at_least_float32(emissions)
        if transitions is None:
            transitions = emissions.new_zeros(states, states)
        positions = (batch, sentences - 1) if transitions.dim() > 2 else ()
        check_shape("transitions", transitions, (*positions, states, states))
        if start is None:
            start = emissions.new_zeros(states)
        check_shape("start", start, (states,))
        if end is not None:
            check_shape("end", end, (states,))
            emissions = emissions + torch.where(last_sentences(mask).unsqueeze(-1), end, 0)

        # An edge holds all that is scored on arriving at a sentence. The chain is in state 0
        # before the first sentence and, at no cost, throughout the padding.
        # Shape: (sentences, from, to, batch)
        arrivals = torch.cat(
            [
                start.unsqueeze(-1).expand(1, states, states, batch),
                transitions.expand(batch, sentences - 1, states, states).permute(1, 2, 3, 0),
            ]
        )
        edges = arrivals + emissions.permute(1, 2, 0).contiguous().unsqueeze(1)
        padding = torch.eye(states, 1, dtype=edges.dtype, device=edges.device).log()
        edges = torch.where(mask.T.contiguous()[:, None, None], edges, padding)
        super().__init__((edges,), mask, states // self._phases)

    @overrides
    def _forbid(self, scores: Scores, forbidden: Tensor) -> None:
        penalty = torch.where(forbidden, -math.inf, 0.0).repeat(1, self._phases, 1)
        scores[0].add_(penalty.unsqueeze(1))

    @overrides(check_signature=False)
    def shifted(self, offsets: Tensor) -> Self:
        check_shape("offsets", offsets, (self.num_labels,))
        # Shape: (sentences, 1, to, batch)
        arrivals = offsets.repeat(self._phases).unsqueeze(-1) * self.mask.T[:, None, None]
        return self._with_scores([self._scores[0] + arrivals])

    @staticmethod
    def _condition(edges: Tensor) -> Tensor:
        """
        The backward recursion. Turns `edges` into each state's probability given the one before
        it, and returns the log partition.
        """
        lowest = torch.finfo(edges.dtype).min
        # Shape: (1, states, batch). The score of all that follows a state, less a running offset
        # which keeps long abstracts as precise as short ones.
        future = torch.zeros_like(edges[0, :1])
        offsets = []
        for step in reversed(edges.unbind()):
            future = softmax_in_place(step.add_(future), 1).transpose(0, 1)
            offsets.append(future.amax(1))
            future.sub_(offsets[-1].clamp_min(lowest))
        return torch.cat(offsets).sum(0)

    @staticmethod
    def _propagate(edges: Tensor) -> Tensor:
        """The forward recursion. Turns conditional probabilities into joint ones, in place."""
        # Shape: (states, 1, batch)
        present = torch.eye(edges.size(1), 1, dtype=edges.dtype, device=edges.device).unsqueeze(1)
        for step in edges.unbind():
            present = step.mul_(present).sum(0).unsqueeze(1)
        return edges

    @overrides
    def _sum_product(self, scores: Scores, mask: Tensor) -> Posterior:
        (edges,) = scores
        log_partition = self._condition(edges)
        return Posterior(log_partition, (self._propagate(edges),))

    def _label_marginals(self, joint: Tensor) -> Tensor:
        # Shape: (batch, sentences, labels)
        marginals = joint.sum(1).unflatten(1, (self._phases, -1)).sum(1).permute(2, 0, 1)
        return normalised(marginals * self.mask.unsqueeze(-1))

    def _segment_factors(self, allowed: Tensor | None) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """
        The sentence marginals, and three factors whose product is a segment's probability:
        that it `opens` at a sentence, `stays` open at each later one, and `closes` after its
        last. `opens` has shape `(batch, sentences, labels)`. The other two have a further
        dimension for the phase that they are conditioned on.
        """
        (conditional,) = self._working_copy(allowed)
        self._condition(conditional)
        joint = self._propagate(conditional.clone())
        by_phase = (len(joint), self._phases, self.num_labels, self._phases, self.num_labels, -1)
        # Shape: (sentences, from phase, from label, to phase, to label, batch)
        conditional = conditional.view(by_phase)
        # Shape: (from label, to label, 1)
        differs = ~torch.eye(self.num_labels, dtype=torch.bool, device=joint.device).unsqueeze(-1)

        marginals = self._label_marginals(joint)
        opens = (joint.view(by_phase)[1:, :, :, 0] * differs).sum((1, 2)).permute(2, 0, 1)
        opens = torch.cat([marginals[:, :1], opens], 1)
        stays = conditional[:, :, :, -1].diagonal(dim1=2, dim2=3).permute(2, 0, 3, 1)
        closes = (conditional[:, :, :, 0] * differs).sum(3).roll(-1, 0).permute(3, 0, 2, 1)
        closes = closes.masked_fill(last_sentences(self.mask)[..., None, None], 1)
        return marginals, opens, stays, closes * self.mask[..., None, None]

    @overrides
    def viterbi(self, allowed: Tensor | None = None) -> Tensor:
        (edges,) = self._working_copy(allowed)
        future = torch.zeros_like(edges[0, 0])
        for step in reversed(edges.unbind()):
            future = step.add_(future).amax(1)
        # Shape: (1, batch)
        state = torch.zeros_like(future[:1], dtype=torch.long)
        path = []
        for successors in edges.max(2).indices.unbind():
            state = successors.gather(0, state)
            path.append(state)
        return (torch.cat(path).T % self.num_labels * self.mask).contiguous()

    @overrides
    def marginals(self, allowed: Tensor | None = None) -> Tensor:
        return self._label_marginals(*self._posterior(allowed).expectations)

    @overrides
    def span_marginals(self, allowed: Tensor | None = None) -> Tensor:
        _, opens, stays, closes = self._segment_factors(allowed)
        positions = torch.arange(opens.size(1), device=opens.device)
        # Shape: (first, last, 1)
        width = (positions - positions.unsqueeze(1)).unsqueeze(-1)
        # Shape: (batch, first, last, labels)
        spans = torch.where(width == 1, stays[:, None, ..., 0], stays[:, None, ..., -1])
        spans = spans.masked_fill_(width < 1, 1).cumprod_(2).mul_(opens.unsqueeze(2))
        spans *= torch.where(width == 0, closes[:, None, ..., 0], closes[:, None, ..., -1])
        return spans.masked_fill_(width < 0, 0).clamp_max_(1)

    @overrides
    def decode(self, allowed: Tensor | None = None) -> Decoding:
        labels = self.viterbi(allowed)
        marginals, opens, stays, closes = self._segment_factors(allowed)
        first, last = run_edges(labels, self.mask)
        rows = torch.arange(labels.size(0), device=labels.device).unsqueeze(1)
        positions = torch.arange(labels.size(1), device=labels.device)
        # Shape: (batch, sentences)
        phase = (positions > first) * (self._phases - 1)
        factors = torch.where(
            positions == first,
            opens[rows, positions, labels] * closes[rows, last, labels, phase.gather(1, last)],
            stays[rows, positions, labels, phase.roll(1, 1)],
        )
        products = torch.ones_like(factors).scatter_reduce_(1, first, factors, "prod")
        return Decoding(labels, marginals, products.gather(1, first).clamp_max(1) * self.mask)


class BeginInsideDistribution(ChainDistribution):
    """
    A CRF over B/I tags, seen from outside as a distribution over plain labels. A maximal run is
    always tagged B, I, I, ..., so each label sequence has exactly one tagging.

    The arguments are those of `ChainDistribution`, with `2 * labels` tags in place of the
    labels: first every label's B tag, then every label's I tag.
    """

    _phases = 2

    def __init__(
        self, emissions: Tensor, mask: Tensor, *, transitions: Tensor, start: Tensor, end: Tensor
    ) -> None:
        num_tags = emissions.size(-1)
        if num_tags % 2:
            raise ValueError(f"B and I tags come in pairs, but there are {num_tags}")
        check_shape("transitions", transitions, (num_tags, num_tags))
        check_shape("start", start, (num_tags,))
        tags = torch.arange(num_tags, device=emissions.device)
        inside, labels = tags >= num_tags // 2, tags % (num_tags // 2)
        # Shape: (from, to). A tag is I exactly when it repeats the label before it.
        impossible = (labels.unsqueeze(1) == labels) != inside
        super().__init__(
            emissions,
            mask,
            transitions=transitions.masked_fill(impossible, -math.inf),
            start=start.masked_fill(inside, -math.inf),
            end=end,
        )


class BoundaryDistribution(ChainDistribution):
    """
    The semi-Markov CRF of Yamada et al. (2020), in linear time. A segment scores a term for its
    first sentence, a term for its last, and optionally a term for each sentence inside it.
    Neighbouring segments differ in label, so a boundary is exactly a change of label, and the
    model is a chain whose transitions vary with the position.

    # Parameters

    opening : `Tensor`
        Shape `(batch, sentences, labels)`. The score of a segment starting at the sentence.
    closing : `Tensor`
        Shape `(batch, sentences, labels)`. The score of a segment ending at the sentence.
    mask, transitions, start, end, emissions
        As for `SemiMarkovDistribution`.
    """

    def __init__(
        self,
        opening: Tensor,
        closing: Tensor,
        mask: Tensor,
        *,
        transitions: Tensor,
        start: Tensor,
        end: Tensor,
        emissions: Tensor | None = None,
    ) -> None:
        batch, sentences, num_labels = opening.shape
        check_shape("closing", closing, opening.shape)
        check_shape("mask", mask, (batch, sentences), torch.bool)
        check_shape("transitions", transitions, (num_labels, num_labels))
        opening, closing = at_least_float32(opening), at_least_float32(closing)
        outer = torch.where(last_sentences(mask).unsqueeze(-1), closing, 0)
        outer = outer + torch.nn.functional.pad(opening[:, :1], (0, 0, 0, sentences - 1))
        if emissions is not None:
            check_shape("emissions", emissions, opening.shape)
            outer = outer + emissions
        # Shape: (batch, sentences - 1, from, to)
        changes = closing[:, :-1, :, None] + transitions + opening[:, 1:, None, :]
        same = torch.eye(num_labels, dtype=torch.bool, device=mask.device)
        super().__init__(
            outer, mask, transitions=changes.masked_fill(same, 0), start=start, end=end
        )
