"""
The light encoders at prediction, at a fraction of their cost.

A convolution over looked-up vectors is linear, so each *distinct* token of a batch need meet each
column of the filters only once. A position's state is then a sum of a few stored rows. The same
holds for what a token adds to an LSTM's gates.
"""

from collections.abc import Iterator, Sequence

import torch
from torch.nn import functional

from pico_allen.dataset_readers.batching import SentenceGroup
from pico_allen.modules.embeddings import LookupTable
from pico_allen.modules.pooling import PooledEncoder
from pico_allen.modules.sequence_encoders import BiLstm, MultiWidthCnn
from pico_allen.modules.token_vectors import token_embedders
from pico_allen.modules.word_clues import CLUE_TABLE, WordClues


def _table_and_ids(
    embedder: torch.nn.Module, groups: Sequence[SentenceGroup]
) -> tuple[torch.nn.Module, list[torch.Tensor]] | None:
    """The embedder's table and each group's ids, if it is just one table."""
    tables = token_embedders(embedder)
    if [type(table).forward for table in tables.values()] != [LookupTable.forward]:
        return None
    ((name, table),) = tables.items()
    return table, [next(iter(group["tokens"][name].values())) for group in groups]


def states_by_lookup(
    embedder: torch.nn.Module,
    encoder: torch.nn.Module,
    groups: Sequence[SentenceGroup],
    clues: WordClues | None,
) -> torch.Tensor | None:
    """
    The states of the groups' real tokens, as (total_tokens, size), or `None` unless the parts are
    one table and a BiLSTM that can run flat.
    """
    if type(encoder) is not BiLstm or not encoder.runs_flat:
        return None
    if not (found := _table_and_ids(embedder, groups)):
        return None
    table, ids = found
    masks = [group["mask"] for group in groups]
    real = torch.cat([each.masked_select(mask) for each, mask in zip(ids, masks, strict=True)])
    distinct, rows = real.unique(return_inverse=True)
    vectors = table(distinct)
    if clues:
        pairs, rows = (rows * len(CLUE_TABLE) + clues.kinds).unique(return_inverse=True)
        words, kinds = pairs // len(CLUE_TABLE), pairs % len(CLUE_TABLE)
        vectors = torch.cat([vectors[words], CLUE_TABLE[kinds]], dim=1)
    return encoder.flat_states(vectors, rows, torch.cat([x.sum(dim=1) for x in masks]).numpy())


def _pooled(
    encoder: PooledEncoder, states: torch.Tensor, groups: Sequence[SentenceGroup]
) -> Iterator[torch.Tensor]:
    first = 0
    for mask in (group["mask"] for group in groups):
        # Padding repeats its sentence's last state, which changes no maximum.
        rows = mask.flatten().cumsum(0) + (first - 1)
        first = int(rows[-1]) + 1
        yield encoder.pool(states.index_select(0, rows).view(*mask.shape, -1), mask, True)


def encode_by_lookup(
    embedder: torch.nn.Module, encoder: torch.nn.Module, groups: Sequence[SentenceGroup]
) -> list[torch.Tensor] | None:
    """
    Each group's sentence vectors, or `None` unless the parts are one table and a pooled CNN or
    BiLSTM.
    """
    if type(encoder) is not PooledEncoder:
        return None
    if (flat := states_by_lookup(embedder, encoder.encoder, groups, None)) is not None:
        return list(_pooled(encoder, flat, groups))
    cnn = encoder.encoder
    if type(cnn) is not MultiWidthCnn or not (found := _table_and_ids(embedder, groups)):
        return None
    table, ids = found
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
    # A position's own token brings the bias, and padding brings what ReLU turns into zeros.
    by_token = products.view(len(vectors), len(shifts), -1)
    for convolution, own in zip(
        cnn.convolutions, (shifts == 0).nonzero().flatten().tolist(), strict=True
    ):
        by_token[:-1, own] += convolution.get_parameter("bias")
        by_token[-1, own] = torch.finfo(products.dtype).min
    margin = max(widths) // 2

    encoded = []
    for group, rows in zip(groups, positions.split([each.numel() for each in ids]), strict=True):
        mask = group["mask"]
        rows = rows.view(mask.shape).masked_fill(~mask, len(distinct))
        rows = functional.pad(rows, (margin, margin), value=len(distinct)) * len(shifts)
        # Shape: (group_size, num_tokens, sum(widths))
        terms = rows.unfold(1, 2 * margin + 1, 1).index_select(2, shifts + margin)
        terms += torch.arange(len(shifts))
        bags = torch.arange(0, terms.numel(), len(shifts)).unsqueeze(1) + starts
        states = functional.embedding_bag(terms.flatten(), products, bags.flatten(), mode="sum")
        encoded.append(encoder.pool(states.view(*mask.shape, -1).relu_(), mask, True))
    return encoded
