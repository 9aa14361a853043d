"""The weights that several decoders have in common."""

import torch
from allennlp.common.checks import ConfigurationError
from overrides import overrides
from torch import Tensor


def check_layer(hidden_dim: int | None, dropout: float) -> None:
    """Refuses a hidden size or dropout rate that no layer can have."""
    if hidden_dim is not None and (type(hidden_dim) is not int or hidden_dim < 1):
        raise ConfigurationError(f"hidden_dim must be a positive integer, not {hidden_dim!r}")
    if not 0 <= dropout < 1:
        raise ConfigurationError(f"dropout must be at least 0 and below 1, not {dropout!r}")


class SentenceScorer(torch.nn.Module):
    """A feed-forward network with one hidden ReLU layer, or none, and dropout before its output."""

    def __init__(
        self, input_dim: int, output_dim: int, hidden_dim: int | None, dropout: float
    ) -> None:
        super().__init__()
        check_layer(hidden_dim, dropout)
        self.hidden = None if hidden_dim is None else torch.nn.Linear(input_dim, hidden_dim)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = torch.nn.Linear(hidden_dim or input_dim, output_dim)

    @overrides(check_signature=False)
    def forward(self, states: Tensor) -> Tensor:
        if self.hidden is not None:
            states = self.hidden(states).relu()
        return self.output(self.dropout(states))


class Transitions(torch.nn.Module):
    """Scores for each `(from, to)` pair of tags, for the first tag and for the last."""

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self.between = torch.nn.Parameter(torch.zeros(num_tags, num_tags))
        self.start = torch.nn.Parameter(torch.zeros(num_tags))
        self.end = torch.nn.Parameter(torch.zeros(num_tags))

    def arguments(self) -> dict[str, Tensor]:
        """The scores, under the names that the distributions take them by."""
        return {"transitions": self.between, "start": self.start, "end": self.end}
