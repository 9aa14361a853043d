"""Small tensor operations that the recursions share."""

import torch
from torch import Tensor


def check_shape(
    name: str, tensor: Tensor, shape: tuple[int, ...], dtype: torch.dtype | None = None
) -> None:
    """Refuses a tensor that would otherwise be broadcast or cast into a wrong answer."""
    if tensor.shape != shape:
        raise ValueError(f"{name} must have shape {tuple(shape)}, not {tuple(tensor.shape)}")
    if dtype is not None and tensor.dtype != dtype:
        raise ValueError(f"{name} must be of type {dtype}, not {tensor.dtype}")


def at_least_float32(scores: Tensor) -> Tensor:
    """Widens half precision, and leaves float32 and float64 as they are."""
    return scores.to(torch.promote_types(scores.dtype, torch.float32))


def last_sentences(mask: Tensor) -> Tensor:
    """True at each abstract's last sentence. Both masks have shape `(batch, sentences)`."""
    return mask & ~torch.nn.functional.pad(mask[:, 1:], (0, 1))


def softmax_in_place(scores: Tensor, dim: int) -> Tensor:
    """
    Turns `scores` into probabilities along `dim`, and returns their log-sum-exp with `dim` kept.
    Where every score is `-inf`, so is the result, and the probabilities are zero.
    """
    peak = scores.amax(dim, keepdim=True).clamp_min_(torch.finfo(scores.dtype).min)
    total = scores.sub_(peak).exp_().sum(dim, keepdim=True)
    scores.div_(total.clamp_min(1))
    return total.log_().add_(peak)


def normalised(marginals: Tensor) -> Tensor:
    """Removes rounding drift from the last dimension's sum. All-zero rows stay zero."""
    return (marginals / marginals.sum(-1, keepdim=True).clamp_min(0.5)).contiguous()


def run_edges(labels: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """
    The positions of the first and last sentence of the maximal run of labels that each sentence
    lies in. Padding is a run of its own. All four tensors have shape `(batch, sentences)`.
    """
    labels = labels.masked_fill(~mask, -1)
    # Shape: (batch, sentences), counting up from 0 along each abstract
    runs = (labels.diff(dim=1, prepend=labels[:, :1]) != 0).cumsum(1)
    return torch.searchsorted(runs, runs), torch.searchsorted(runs, runs, right=True) - 1
