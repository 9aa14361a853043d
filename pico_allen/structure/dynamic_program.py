"""What the chain and the semi-Markov distributions share: everything but their recursions."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import torch
from overrides import overrides
from torch import Tensor
from torch.autograd.function import once_differentiable

from pico_allen.structure.distribution import LabelDistribution
from pico_allen.structure.tensors import check_shape

Scores = tuple[Tensor, ...]


class Posterior(NamedTuple):
    """
    A log partition of shape `(batch,)` and the expected count of each scored part, which is the
    gradient of the log partition with respect to that part's score.
    """

    log_partition: Tensor
    expectations: Scores


class _KnownGradient(torch.autograd.Function):
    """Makes a value of shape `(batch,)` a function of scores, given its gradient."""

    @staticmethod
    def forward(context: Any, value: Tensor, gradients: Scores, *scores: Tensor) -> Tensor:
        context.save_for_backward(*gradients)
        return value.clone()

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(gradient * upstream for gradient in context.saved_tensors)


class DynamicProgram(LabelDistribution):
    """
    A distribution in which a sequence's score is the sum of its parts' scores.

    The recursions run outside autograd and yield their own gradients. So impossible parts can
    score a true `-inf`, and no graph is kept for each step. They use no matrix product, so
    autocast never lowers their precision. Inside, the batch is the last dimension, which lets
    reductions over a handful of labels be vectorised.

    # Parameters

    scores : `tuple[Tensor, ...]`
        The parts' scores, each of shape `(..., batch)`.
    mask : `Tensor`
        Shape `(batch, sentences)`. False on padding.
    num_labels : `int`
        The number of labels.
    """

    def __init__(self, scores: Scores, mask: Tensor, num_labels: int) -> None:
        self._scores = scores
        self.mask = mask
        self.num_labels = num_labels

    @abstractmethod
    def _forbid(self, scores: Scores, forbidden: Tensor) -> None:
        """Sets to `-inf` the parts that use a `forbidden` `(sentences, labels, batch)` label."""

    @abstractmethod
    def _sum_product(self, scores: Scores, mask: Tensor) -> Posterior:
        """Runs the recursions, overwriting `scores`. `mask` has shape `(batch, sentences)`."""

    def _working_copy(self, allowed: Tensor | None, repeats: int = 1) -> Scores:
        """The scores, `repeats` times along the batch. `allowed` constrains the first copy."""
        scores = tuple(torch.cat([part.detach()] * repeats, -1) for part in self._scores)
        if allowed is not None:
            check_shape("allowed", allowed, (*self.mask.shape, self.num_labels), torch.bool)
            # Shape: (sentences, labels, batch)
            forbidden = (~allowed & self.mask.unsqueeze(-1)).permute(1, 2, 0).contiguous()
            self._forbid(tuple(part[..., : len(self.mask)] for part in scores), forbidden)
        return scores

    def _posterior(self, allowed: Tensor | None) -> Posterior:
        return self._sum_product(self._working_copy(allowed), self.mask)

    def _with_gradient(self, value: Tensor, gradients: Iterable[Tensor]) -> Tensor:
        dtype = self._scores[0].dtype
        gradients = tuple(gradient.to(dtype) for gradient in gradients)
        return _KnownGradient.apply(value.to(dtype), gradients, *self._scores)

    def _with_scores(self, scores: Sequence[Tensor]) -> Self:
        twin = copy.copy(self)
        twin._scores = tuple(scores)
        vars(twin).pop("_reference", None)
        return twin

    def _precise_posterior(self) -> Posterior:
        scores = tuple(part.double() for part in self._working_copy(None))
        return self._sum_product(scores, self.mask)

    @cached_property
    def _reference(self) -> Posterior:
        return self._precise_posterior()

    @overrides
    def log_partition(self, allowed: Tensor | None = None) -> Tensor:
        return self._with_gradient(*self._posterior(allowed))

    @overrides
    def log_likelihood(self, allowed: Tensor) -> Tensor:
        both = self._sum_product(self._working_copy(allowed, repeats=2), self.mask.repeat(2, 1))
        value, *gradients = (
            torch.sub(*part.tensor_split(2, -1))
            for part in (both.log_partition, *both.expectations)
        )
        return self._with_gradient(value, gradients)

    @overrides(check_signature=False)
    def kl_divergence(self, other: Self) -> Tensor:
        if type(other) is not type(self) or other._scores[0].shape != self._scores[0].shape:
            raise ValueError("KL divergence needs two distributions of the same kind and shape")
        # Value and gradient are both differences of nearly equal numbers. For a confident model
        # and a small perturbation, float32 would leave nothing of them but rounding error.
        mine, theirs = self._reference, other._precise_posterior()
        divergence = theirs.log_partition - mine.log_partition
        for counts, own, others in zip(mine.expectations, self._scores, other._scores, strict=True):
            difference = (own.detach().double() - others.detach()).masked_fill_(counts == 0, 0)
            divergence += difference.mul_(counts).flatten(0, -2).sum(0)
        gradients = map(torch.sub, theirs.expectations, mine.expectations)
        return other._with_gradient(divergence.clamp_min(0), gradients)

    @overrides(check_signature=False)
    def detach(self) -> Self:
        return self._with_scores([part.detach() for part in self._scores])

    @overrides(check_signature=False)
    def scaled(self, factor: float | Tensor) -> Self:
        scores = []
        for part in self._scores:
            impossible = part.isneginf()
            product = part.masked_fill(impossible, 0) * factor
            scores.append(product.masked_fill(impossible, -math.inf))
        return self._with_scores(scores)
