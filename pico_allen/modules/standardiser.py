"""Standardise fixed vectors by the statistics of the first ones seen."""

import torch

_ENOUGH = 5000


class Standardiser(torch.nn.Module):
    """Gives each dimension mean 0 and variance 1 over the vectors that it has observed."""

    count: torch.Tensor
    mean: torch.Tensor
    variance: torch.Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.tensor(0))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", torch.ones(size))

    def is_settled(self) -> bool:
        return int(self.count) >= _ENOUGH

    def observe(self, vectors: torch.Tensor) -> None:
        """Take in vectors of shape (num_vectors, size)."""
        self.count += len(vectors)
        share = len(vectors) / self.count
        variance, mean = torch.var_mean(vectors.float(), dim=0, correction=0)
        between = (1 - share) * (mean - self.mean).square()
        self.variance.lerp_(variance + between, share)
        self.mean.lerp_(mean, share)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors - self.mean) * (self.variance + 1e-8).rsqrt()
