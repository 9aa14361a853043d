"""How a semi-Markov CRF scores its segments."""

from typing import NamedTuple

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from overrides import overrides
from torch import Tensor


class BoundaryScores(NamedTuple):
    """
    Span scores of the form `opening[first] + closing[last]`, which allow linear-time inference.
    Both tensors have shape `(batch, sentences, labels)`.
    """

    opening: Tensor
    closing: Tensor


class SpanScorer(torch.nn.Module, Registrable):
    """
    Scores every span of sentences as a segment of each label. The decoder supplies the same three
    constructor arguments that it is given itself: `input_dim`, `num_labels` and `bidirectional`.
    """

    default_implementation = "boundary"

    def forward(self, states: Tensor, mask: Tensor) -> Tensor | BoundaryScores:
        """
        Takes the arguments of `Decoder.forward`. Returns `BoundaryScores` or a tensor of shape
        `(batch, first, last, labels)`, which may hold anything where there is no such span.
        """
        raise NotImplementedError


class BoundaryProjection(torch.nn.Module):
    """
    A linear map of the span vector `[f(i-1); b(i); f(j); b(j+1)]`, as a term for the start `i`
    and a term for the end `j`, so that the vector is never built. States beyond the abstract's
    edges are zero. If the states have no directions, `f` and `b` are both the whole state.
    """

    def __init__(self, input_dim: int, output_dim: int, bidirectional: bool) -> None:
        super().__init__()
        if bidirectional and input_dim % 2:
            raise ConfigurationError(f"bidirectional states need an even size, not {input_dim}")
        self._bidirectional = bidirectional
        width = input_dim if bidirectional else 2 * input_dim
        self.opening = torch.nn.Linear(width, output_dim, bias=False)
        self.closing = torch.nn.Linear(width, output_dim, bias=False)

    @overrides(check_signature=False)
    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = torch.where(mask.unsqueeze(-1), states, 0)
        states = torch.nn.functional.pad(states, (0, 0, 1, 1))
        forwards, backwards = states.chunk(2, -1) if self._bidirectional else (states, states)
        # Shape: (batch, sentences + 1, width). Gap k, before sentence k, is [f(k-1); b(k)].
        gaps = torch.cat([forwards[:, :-1], backwards[:, 1:]], -1)
        return self.opening(gaps)[:, :-1], self.closing(gaps)[:, 1:]


@SpanScorer.register("boundary")
class BoundarySpanScorer(SpanScorer):
    """
    The scorer of Yamada et al. (2020): each label's weights times `[f(i-1); b(i); f(j); b(j+1)]`.
    Where the states are not bidirectional, `f` and `b` both stand for the whole state.

    Registered as a `SpanScorer` with name "boundary".
    """

    def __init__(self, input_dim: int, num_labels: int, bidirectional: bool) -> None:
        super().__init__()
        self.projection = BoundaryProjection(input_dim, num_labels, bidirectional)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> BoundaryScores:
        return BoundaryScores(*self.projection(states, mask))
