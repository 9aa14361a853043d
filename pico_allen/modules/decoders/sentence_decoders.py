"""Decoders that score each sentence with a feed-forward network."""

import torch
from overrides import overrides
from torch import Tensor

from pico_allen.modules.decoders.decoder import Decoder
from pico_allen.modules.decoders.layers import SentenceScorer, Transitions
from pico_allen.structure.chain import BeginInsideDistribution, ChainDistribution
from pico_allen.structure.distribution import LabelDistribution


@Decoder.register("softmax")
class SoftmaxDecoder(Decoder):
    """
    Labels each sentence independently, given its state.

    Registered as a `Decoder` with name "softmax".

    # Parameters

    hidden_dim : `int`, optional (default = `100`)
        The size of the feed-forward network's hidden layer. `None` makes it linear.
    dropout : `float`, optional (default = `0.0`)
        Dropout before the network's output layer.
    """

    def __init__(
        self, input_dim: int, num_labels: int, hidden_dim: int | None = 100, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.feedforward = SentenceScorer(input_dim, num_labels, hidden_dim, dropout)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        return ChainDistribution(self.feedforward(states), mask)


@Decoder.register("crf")
class CrfDecoder(Decoder):
    """
    A linear-chain CRF with start and end transitions. It takes the parameters of
    `SoftmaxDecoder`.

    Registered as a `Decoder` with name "crf".
    """

    def __init__(
        self, input_dim: int, num_labels: int, hidden_dim: int | None = 100, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.feedforward = SentenceScorer(input_dim, num_labels, hidden_dim, dropout)
        self.transitions = Transitions(num_labels)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        return ChainDistribution(self.feedforward(states), mask, **self.transitions.arguments())

    @overrides
    def transition_scores(self) -> Tensor | None:
        return self.transitions.between.detach().clone()


@Decoder.register("bi_crf")
class BeginInsideCrfDecoder(CrfDecoder):
    """
    A CRF over a B(egin) and an I(nside) tag for each label, the baseline of Yamada et al. (2020).
    Data, metrics and predictions keep plain labels. It takes the parameters of `SoftmaxDecoder`.

    Registered as a `Decoder` with name "bi_crf".
    """

    def __init__(
        self, input_dim: int, num_labels: int, hidden_dim: int | None = 100, dropout: float = 0.0
    ) -> None:
        super().__init__(input_dim, 2 * num_labels, hidden_dim, dropout)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        emissions = self.feedforward(states)
        return BeginInsideDistribution(emissions, mask, **self.transitions.arguments())

    @overrides
    def transition_scores(self) -> Tensor | None:
        """For each pair of labels, the mean score of its two transitions: from B and from I."""
        # Shape: (from label, to label) each
        to_begin, to_inside = (
            self.transitions.between.detach().unflatten(0, (2, -1)).mean(0).chunk(2, 1)
        )
        return torch.diagonal_scatter(to_begin, to_inside.diagonal())
