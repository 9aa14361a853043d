"""The interface that every decoder's output has."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

from torch import Tensor


class Decoding(NamedTuple):
    """
    The best label sequences of a batch, with their confidences. All are zero on padding.

    # Parameters

    labels : `Tensor`
        Shape `(batch, sentences)`. The most probable label sequence.
    marginals : `Tensor`
        Shape `(batch, sentences, labels)`. The probability of each label at each sentence.
    segment_probabilities : `Tensor`
        Shape `(batch, sentences)`. At each sentence, the probability that the maximal run of
        `labels` which contains it is a segment with just those edges and that label.
    """

    labels: Tensor
    marginals: Tensor
    segment_probabilities: Tensor


class LabelDistribution(ABC):
    """
    A probability distribution over the label sequences of each abstract in a padded batch.
    Every abstract has at least one sentence, and its padding comes last.

    `allowed`, wherever it appears, is `None` or a boolean tensor of shape
    `(batch, sentences, labels)`, and conditions the distribution on each sentence having one of
    its allowed labels. Its padding is ignored. If it leaves an abstract no sequence at all, that
    abstract has a log partition of `-inf`, zero probabilities and arbitrary labels.

    Gradients flow through `log_partition`, `log_likelihood` and `kl_divergence` only.
    """

    @abstractmethod
    def log_partition(self, allowed: Tensor | None = None) -> Tensor:
        """The log of the summed exponentiated scores of the allowed sequences: `(batch,)`."""

    def log_likelihood(self, allowed: Tensor) -> Tensor:
        """The log probability of the allowed sequences, gold or partly labelled: `(batch,)`."""
        return self.log_partition(allowed) - self.log_partition()

    @abstractmethod
    def viterbi(self, allowed: Tensor | None = None) -> Tensor:
        """The most probable sequence, zero on padding: `(batch, sentences)`."""

    @abstractmethod
    def marginals(self, allowed: Tensor | None = None) -> Tensor:
        """Each label's probability, zero on padding: `(batch, sentences, labels)`."""

    @abstractmethod
    def span_marginals(self, allowed: Tensor | None = None) -> Tensor:
        """
        Shape `(batch, first, last, labels)`: the probability that sentences `first` to `last`,
        inclusive, are a maximal run of the label. Zero where there is no such span.
        """

    @abstractmethod
    def decode(self, allowed: Tensor | None = None) -> Decoding:
        """The most probable sequence with its sentence and segment probabilities."""

    @abstractmethod
    def kl_divergence(self, other: Self) -> Tensor:
        """
        KL(self || other) over whole label sequences: `(batch,)`. `other` has the same structure
        and mask. Gradients go to `other` alone.
        """

    @abstractmethod
    def detach(self) -> Self:
        """The same distribution, cut off from the autograd graph."""

    @abstractmethod
    def scaled(self, factor: float | Tensor) -> Self:
        """The distribution with all scores multiplied by `factor`, an inverse temperature."""

    @abstractmethod
    def shifted(self, offsets: Tensor) -> Self:
        """The distribution in which each sentence also scores its label's offset: `(labels,)`."""
