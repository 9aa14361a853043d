"""
A bidirectional LSTM at prediction on a CPU, over sequences that lie end to end with no padding.

What an input adds to the gates does not depend on its place, so each *distinct* input meets the
weights once. Both directions then step together, on few enough sequences to stay in the cache.
"""

import numpy
import torch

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
        Shape: (total_steps,). The row of `vectors` that is each step's input.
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
        torch.addmm(bias + other_bias, vectors, of_input.T, out=table)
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
    count, size = len(lengths), recurrent.size(1)
    going = (lengths > numpy.arange(lengths[0])[:, None]).sum(axis=1)
    owners = numpy.arange(count).repeat(lengths)
    ahead = numpy.arange(len(rows)) - (lengths.cumsum() - lengths)[owners]
    # Steps are stored by time, then direction, then sequence. Shape: (total_steps, 2)
    times = numpy.stack([ahead, lengths[owners] - 1 - ahead], axis=1)
    places = 2 * (going.cumsum() - going)[times] + going[times] * [0, 1] + owners[:, None]
    stored = torch.from_numpy(places.ravel())
    both = torch.stack([rows, rows + tables.size(1)], dim=1).flatten()
    inputs = torch.empty_like(both).index_copy_(0, stored, both)

    table, states = tables.flatten(0, 1), torch.empty(len(inputs), size)
    state, cell = torch.zeros(2, 2, count, size)
    room, width, sizes = torch.empty(2 * count, 4 * size), 0, (2 * going).tolist()
    for now, target, left in zip(inputs.split(sizes), states.split(sizes), sizes, strict=True):
        if left != width:
            width, flat = left, room[:left]
            state, cell = state[:, : left // 2], cell[:, : left // 2].contiguous()
            gates = flat.view(2, -1, 4 * size)
            write, keep, new, show = gates.chunk(4, dim=2)
        torch.index_select(table, 0, now, out=flat)
        gates.baddbmm_(state, recurrent).sigmoid_()
        cell.mul_(keep).sub_(write).addcmul_(write, new, value=2)
        state = torch.tanh(cell, out=target.view_as(cell)).mul_(show)
    torch.index_select(states, 0, stored, out=out.view(-1, size))
