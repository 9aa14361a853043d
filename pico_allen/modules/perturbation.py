"""The point at which adversarial training touches a forward pass."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch


class Site(NamedTuple):
    """Embeddings that one step of a forward pass produced."""

    vectors: torch.Tensor  # Shape: (..., embedding_dim)
    mask: torch.Tensor  # Shape: (...); false on padding
    abstracts: torch.Tensor  # Shape: (...); the abstract that each vector belongs to


class Tap:
    """
    Sees every embedding of one forward pass, in order, and may shift them.

    # Parameters

    shifts : `Sequence[torch.Tensor]`, optional
        One tensor to add at each site that an earlier pass over the same batch recorded.
    """

    def __init__(self, shifts: Sequence[torch.Tensor] | None = None) -> None:
        self.sites: list[Site] = []
        self._shifts = shifts

    def __call__(
        self, vectors: torch.Tensor, mask: torch.Tensor, abstracts: torch.Tensor
    ) -> torch.Tensor:
        if self._shifts is not None:
            vectors = vectors + self._shifts[len(self.sites)]
        elif not vectors.requires_grad:
            # Frozen embeddings still need a gradient to find the adversarial direction.
            vectors = vectors.detach().requires_grad_()
        self.sites.append(Site(vectors, mask, abstracts.expand_as(mask)))
        return vectors


@contextmanager
def tap_transformer(
    tap: Tap | None, transformer: torch.nn.Module, abstracts: torch.Tensor
) -> Iterator[None]:
    """
    Within the block, pass a Hugging Face model's word embeddings through `tap`.

    `abstracts`, of shape (num_sequences,), says whose each input sequence is. A sequence may
    reach the model folded into several windows.
    """
    if tap is None:
        yield
        return
    masks: list[torch.Tensor] = []

    def note_mask(_module: Any, _arguments: Any, keywords: dict[str, Any]) -> None:
        masks.append(keywords["attention_mask"].bool())

    def pass_through(_module: Any, _arguments: Any, vectors: torch.Tensor) -> torch.Tensor:
        windows = len(vectors) // len(abstracts)
        return tap(vectors, masks[-1], abstracts.repeat_interleave(windows).unsqueeze(1))

    table = transformer.get_input_embeddings()  # type: ignore[operator]
    with (
        transformer.register_forward_pre_hook(note_mask, with_kwargs=True),
        table.register_forward_hook(pass_through),
    ):
        yield


def scale_per_abstract(
    directions: Sequence[torch.Tensor], sites: Sequence[Site], batch_size: int, norm: float
) -> list[torch.Tensor]:
    """Zero `directions` on padding, and scale each abstract's share of them to `norm`."""
    lengths = [
        torch.linalg.vector_norm(direction.detach().float(), dim=-1).double() * site.mask
        for direction, site in zip(directions, sites, strict=True)
    ]
    squares = lengths[0].new_zeros(batch_size)
    for length, site in zip(lengths, sites, strict=True):
        squares.index_add_(0, site.abstracts.flatten(), length.flatten().square())
    # An abstract with no gradient at all stays as it is.
    factors = torch.where(squares > 1e-60, norm * squares.rsqrt(), 0.0).float()
    return [
        direction.detach() * (factors[site.abstracts] * site.mask).unsqueeze(-1)
        for direction, site in zip(directions, sites, strict=True)
    ]
