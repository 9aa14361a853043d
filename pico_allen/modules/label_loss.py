"""The sentence taggers' loss, for gold and soft labels alike."""

import torch

from pico_allen.dataset_readers.labels_field import LabelBatch
from pico_allen.structure.distribution import LabelDistribution


def label_loss(distribution: LabelDistribution, labels: LabelBatch) -> torch.Tensor:
    """
    The mean over abstracts of the negative log likelihood of their allowed labels.

    Soft labels come as several `draws` of allowed labels, and their loss is the mean over the
    draws. Each sentence's draws follow the teacher's probabilities, so under a softmax decoder
    this estimates the usual cross-entropy. A CRF also learns its transitions from the draws.
    """
    if "draws" not in labels:
        return -distribution.log_likelihood(labels["allowed"]).mean()
    drawn = torch.stack([distribution.log_partition(allowed) for allowed in labels["draws"]])
    return (labels["weights"] * (distribution.log_partition() - drawn.mean(0))).mean()
