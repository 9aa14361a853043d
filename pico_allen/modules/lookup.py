"""
The light CNN at prediction, at a fraction of its cost.

A convolution over looked-up vectors is linear, so each *distinct* token of a batch need meet each
column of the filters only once. A position's state is then a sum of a few stored rows.
"""

from collections.abc import Sequence

import torch
from torch.nn import functional

from pico_allen.dataset_readers.batching import SentenceGroup
from pico_allen.modules.embeddings import LookupTable
from pico_allen.modules.pooling import PooledEncoder
from pico_allen.modules.sequence_encoders import MultiWidthCnn
from pico_allen.modules.token_vectors import token_embedders


def encode_by_lookup(
    embedder: torch.nn.Module, encoder: torch.nn.Module, groups: Sequence[SentenceGroup]
) -> list[torch.Tensor] | None:
    """Each group's sentence vectors, or `None` unless the parts are one table and a pooled CNN."""
    tables = token_embedders(embedder)
    if len(tables) != 1 or type(encoder) is not PooledEncoder:
        return None
    ((name, table),) = tables.items()
    cnn = encoder.encoder
    if type(table).forward is not LookupTable.forward or type(cnn) is not MultiWidthCnn:
        return None

    ids = [next(iter(group["tokens"][name].values())) for group in groups]
    distinct, positions = torch.cat([each.flatten() for each in ids]).unique(return_inverse=True)
    # The last row stands for padding. Shape: (num_distinct + 1, embedding_dim)
    vectors = functional.pad(table(distinct), (0, 0, 0, 1))
    filters = cnn.filters()
    widths = [len(each) for each in filters]
    # Shape: ((num_distinct + 1) * sum(widths), num_filters)
    columns = torch.cat(filters)
    products = functional.linear(vectors, columns.flatten(0, 1)).view(-1, columns.size(1))
    shifts = torch.tensor([at - width // 2 for width in widths for at in range(width)])
    starts = torch.tensor([0, *widths[:-1]]).cumsum(0)
    bias = torch.cat([each.bias for each in cnn.convolutions])  # type: ignore[misc]
    margin = max(widths) // 2

    encoded = []
    for group, rows in zip(groups, positions.split([each.numel() for each in ids]), strict=True):
        mask = group["mask"]
        rows = rows.view(mask.shape).masked_fill(~mask, len(distinct))
        rows = functional.pad(rows, (margin, margin), value=len(distinct))
        # Shape: (group_size, num_tokens, sum(widths))
        windows = rows[:, torch.arange(mask.size(1)).unsqueeze(1) + margin + shifts]
        terms = windows * len(shifts) + torch.arange(len(shifts))
        bags = torch.arange(0, terms.numel(), len(shifts)).unsqueeze(1) + starts
        states = functional.embedding_bag(terms.flatten(), products, bags.flatten(), mode="sum")
        encoded.append(encoder.pool(states.view(*mask.shape, -1).add_(bias).relu_(), mask))
    return encoded
