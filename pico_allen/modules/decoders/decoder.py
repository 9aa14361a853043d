"""The tagger's last slot."""

import torch
from allennlp.common import Registrable
from torch import Tensor

from pico_allen.structure.distribution import LabelDistribution


class Decoder(torch.nn.Module, Registrable):
    """
    Turns the states of an abstract's sentences into a distribution over its label sequences.

    The tagger supplies three constructor arguments to the decoders that ask for them, so they
    have no place in a config: `input_dim`, `num_labels`, and `bidirectional`, which says whether
    each state is a forward half followed by a backward half.
    """

    default_implementation = "crf"

    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        """
        # Parameters

        states : `Tensor`
            Shape `(batch, sentences, input_dim)`.
        mask : `Tensor`
            Shape `(batch, sentences)`. False on padding.
        """
        raise NotImplementedError

    def transition_scores(self) -> Tensor | None:
        """The learned `(from, to)` scores between labels, for reports. `None` if there are none."""
        return None
