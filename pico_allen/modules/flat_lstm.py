"""
A bidirectional LSTM at prediction on a CPU, over sequences that lie end to end with no padding.

What an input adds to the gates does not depend on its place, so each *distinct* input meets the
weights once. Both directions then step together, on few enough sequences to stay in the cache.
"""

import numpy
import torch
from torch.nn import functional

_SEQUENCES_A_CHUNK = 128


def is_plain_prediction(weight: torch.Tensor) -> bool:
    """Whether a layer with this weight runs in float32 on a CPU, with no gradient wanted."""
    is_plain = weight.is_cpu and weight.dtype == torch.float32
    return is_plain and not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")


def flat_lstm_states(
    layers: tuple[torch.nn.Module, torch.nn.Module],
    vectors: torch.Tensor,
    rows: torch.Tensor,
    lengths: numpy.ndarray,
) -> torch.Tensor:
    """
    The `[forward; backward]` states of two one-way `layers`, as (total_steps, 2 * hidden_size).

    # Parameters

    vectors : `torch.Tensor`
        Shape: (num_vectors, input_size).
    rows : `torch.Tensor`
        Shape: (total_steps, num_terms). Each step's input is the sum of these rows of `vectors`.
    lengths : `numpy.ndarray`
        The steps of each sequence, from the longest to the shortest.
    """
    size = layers[0].get_parameter("weight_hh_l0").size(1)
    # tanh(x) is 2 sigmoid(2x) - 1, so with the third gate doubled, one sigmoid serves all four.
    scale = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(size)
    tables = torch.empty(2, len(vectors), 4 * size)
    recurrent = torch.empty(2, size, 4 * size)
    for layer, table, weights in zip(layers, tables, recurrent, strict=True):
        of_input, of_state, bias, other_bias = layer.parameters()
        torch.addmm((bias + other_bias) / rows.size(1), vectors, of_input.T, out=table)
        table[:, 2 * size : 3 * size] *= 2
        torch.mul(of_state.T, scale, out=weights)

    states = torch.empty(len(rows), 2 * size)
    first = 0
    for at in range(0, numpy.count_nonzero(lengths), _SEQUENCES_A_CHUNK):
        chunk = lengths[at : at + _SEQUENCES_A_CHUNK]
        steps = slice(first, first + int(chunk.sum()))
        _run(tables, recurrent, rows[steps], chunk, states[steps])
        first = steps.stop
    return states


def _run(
    tables: torch.Tensor,
    recurrent: torch.Tensor,
    rows: torch.Tensor,
    lengths: numpy.ndarray,
    out: torch.Tensor,
) -> None:
    count, size, (_, terms) = len(lengths), recurrent.size(1), rows.shape
    owners = numpy.arange(count).repeat(lengths)
    ahead = numpy.arange(len(rows)) - (lengths.cumsum() - lengths)[owners]
    # Where each step of each direction lies in (longest, 2, count). Shape: (total_steps, 2)
    times = numpy.stack([ahead, lengths[owners] - 1 - ahead], axis=1)
    places = torch.from_numpy((2 * times + [0, 1]) * count + owners[:, None]).flatten()
    bags = rows.new_zeros(lengths[0], 2, count, terms)
    bags.view(-1, terms)[places] = rows.repeat_interleave(2, dim=0)
    bags[:, 1] += tables.size(1)

    table, states = tables.flatten(0, 1), torch.empty(lengths[0], 2, count, size)
    state, cell = torch.zeros(2, 2, count, size)
    going = (lengths > numpy.arange(lengths[0])[:, None]).sum(axis=1).tolist()
    for bag, target, left in zip(bags, states, going, strict=True):
        if left < count:
            bag, target, state, cell = (
                bag[:, :left],
                target[:, :left],
                state[:, :left],
                cell[:, :left],
            )
        gates = functional.embedding_bag(bag.reshape(-1, terms), table, mode="sum").view(
            2, left, -1
        )
        write, keep, new, show = gates.baddbmm_(state, recurrent).sigmoid_().chunk(4, dim=2)
        cell.mul_(keep).sub_(write).addcmul_(write, new, value=2)
        state = target.copy_(cell).tanh_().mul_(show)
    torch.index_select(states.view(-1, size), 0, places, out=out.view(-1, size))
