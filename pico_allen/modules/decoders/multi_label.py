"""The decoder that gives a sentence several labels."""

import logging
import math
from itertools import combinations

import torch
from allennlp.common.checks import ConfigurationError
from overrides import overrides
from torch import Tensor

from pico_allen.dataset_readers.labels_field import LabelBatch
from pico_allen.modules.decoders.decoder import Decoder
from pico_allen.modules.decoders.sentence_decoders import CrfDecoder
from pico_allen.structure.chain import ChainDistribution
from pico_allen.structure.distribution import LabelDistribution

logger = logging.getLogger(__name__)

# Time and memory grow with the square of the number of sets.
_MOST_SETS = 600
# Most sentences have one label, so a second starts at a disadvantage.
_FIRST_PAIR_SCORE = -3.0


@Decoder.register("multi_label")
class MultiLabelDecoder(CrfDecoder):
    """
    A linear-chain CRF whose states are sets of labels, in O(sentences · sets²) time. Registered as
    a `Decoder` with name "multi_label".

    A set scores the sum of its labels' scores and a score for each pair of them. A transition
    scores the mean of those between the two sets' labels. So it has the weights of "crf" and one
    table more, and sets that training never showed can still be predicted.

    With this decoder a list of gold labels means all of them, where the others take it to mean any.

    # Parameters

    most_labels : `int`, optional (default = `3`)
        The size of the largest set. No set is empty.

    The other parameters are `SoftmaxDecoder`'s.
    """

    members: Tensor

    def __init__(
        self,
        input_dim: int,
        num_labels: int,
        most_labels: int = 3,
        hidden_dim: int | None = 100,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(input_dim, num_labels, hidden_dim, dropout)
        sizes = range(1, min(most_labels, num_labels) + 1)
        count = sum(math.comb(num_labels, size) for size in sizes)
        if not 0 < count <= _MOST_SETS:
            raise ConfigurationError(
                f"most_labels of {most_labels} gives {count:,} sets of {num_labels} labels, "
                f"and there must be from 1 to {_MOST_SETS}"
            )
        self.sets = [each for size in sizes for each in combinations(range(num_labels), size)]
        self._most_labels = sizes[-1]
        self._has_warned = False
        # Shape: (num_sets, num_labels)
        members = [[float(label in each) for label in range(num_labels)] for each in self.sets]
        self.register_buffer("members", torch.tensor(members), persistent=False)
        # Named so that it shares the transitions' learning rate.
        self.transitions_within = torch.nn.Parameter(
            torch.full((num_labels, num_labels), _FIRST_PAIR_SCORE)
        )

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        """A distribution whose labels are the indices of `sets`."""
        scores = self.feedforward(states)
        with torch.autocast(states.device.type, enabled=False):
            members, learned = self.members, self.transitions
            pairs = self.transitions_within - self.transitions_within.diagonal().diag()
            shares = members / members.sum(1, keepdim=True)
            return ChainDistribution(
                scores.to(members) @ members.T + (members @ pairs * members).sum(1) / 2,
                mask,
                transitions=shares @ learned.between @ shares.T,
                start=shares @ learned.start,
                end=shares @ learned.end,
            )

    def sum_over_members(self, values: Tensor) -> Tensor:
        """From a value for each label, (..., num_labels), to each set's sum: (..., num_sets)."""
        return (values.unsqueeze(-2) * self.members).sum(-1)

    def within(self, allowed: Tensor) -> Tensor:
        """The sets that have only `allowed` labels, as (..., num_sets)."""
        return self.sum_over_members(~allowed) == 0

    def label_marginals(self, marginals: Tensor) -> Tensor:
        """From sets' probabilities to that of each label being there: (..., num_labels)."""
        return (marginals.unsqueeze(-1) * self.members).sum(-2)

    def gold_sets(self, labels: LabelBatch) -> LabelBatch:
        """The batch with masks over sets, which allow a labelled sentence its own set alone."""
        length = labels["allowed"].size(1)
        sizes = [[len(each or ()) for each in names] for names in labels["names"]]
        if (largest := max(map(max, sizes))) > self._most_labels and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "a sentence has %d labels and model.decoder.most_labels is %d, so the loss takes "
                "any %d of them as right",
                *(largest, self._most_labels, self._most_labels),
            )
        # Shape: (batch_size, num_sentences, 1)
        unlabelled = torch.tensor(
            [[not size for size in row] + [True] * (length - len(row)) for row in sizes],
            device=self.members.device,
        ).unsqueeze(-1)

        def exactly(given: Tensor) -> Tensor:
            size = given.sum(-1, keepdim=True).clamp_max(self._most_labels)
            return unlabelled | (self.within(given) & (self.members.sum(1) == size))

        changed: LabelBatch = {**labels, "allowed": exactly(labels["allowed"])}
        if "draws" in labels:
            changed["draws"] = exactly(labels["draws"])
        return changed
