"""Seq2Seq encoders, for the tokens of a sentence or the sentences of an abstract."""

from collections.abc import Sequence

import numpy
import torch
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch.nn import functional

from pico_allen.modules.flat_lstm import flat_lstm_states, is_plain_prediction

_BAND = 32


class BidirectionalRnn(Seq2SeqEncoder):
    """
    One bidirectional recurrent layer that gives `[forward; backward]` states.

    It equals PyTorch's on packed sequences. It reverses each sequence within its own length
    instead of packing, which lets a CPU use its fused kernels and a GPU skip a synchronisation.

    # Parameters

    input_size : `int`
    hidden_size : `int`
        The size of each direction.
    skip : `bool`, optional (default = `False`)
        Join each input to its states, so that later layers see it directly.
    """

    layer: type[torch.nn.LSTM] | type[torch.nn.GRU]

    def __init__(self, input_size: int, hidden_size: int, skip: bool = False) -> None:
        super().__init__()
        self._skip = skip
        self.forward_layer = self.layer(input_size, hidden_size)
        self.backward_layer = self.layer(input_size, hidden_size)

    @overrides
    def get_input_dim(self) -> int:
        return self.forward_layer.input_size

    @overrides
    def get_output_dim(self) -> int:
        return 2 * self.forward_layer.hidden_size + (self.get_input_dim() if self._skip else 0)

    @overrides
    def is_bidirectional(self) -> bool:
        # To a decoder this means that each half of a state is one direction's.
        return not self._skip

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self._run_in_bands(inputs, mask)
        return torch.cat([states, inputs * mask.unsqueeze(-1)], dim=-1) if self._skip else states

    def _run_in_bands(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        if len(inputs) < 2 * _BAND or not inputs.is_cpu or mask.float().mean() > 0.75:
            return self._run(inputs, mask)
        # Much of this batch is padding, so sequences go in bands of about the same length.
        lengths, order = mask.sum(dim=1).sort(descending=True)
        bands = []
        for rows, longest in zip(order.split(_BAND), lengths[::_BAND].tolist(), strict=True):
            length = max(longest, 1)
            states = self._run(inputs[rows, :length], mask[rows, :length])
            bands.append(functional.pad(states, (0, 0, 0, mask.size(1) - length)))
        return torch.cat(bands).index_select(0, order.argsort())

    def _run(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        batch_size, length, _ = inputs.shape
        # Shape: (length, 1) and (length, batch_size)
        steps = torch.arange(length, device=inputs.device).unsqueeze(1)
        mirrored = torch.where(mask.T, mask.sum(dim=1) - 1 - steps, steps)
        rows = torch.arange(batch_size, device=inputs.device)

        # The layers take time first. Shape: (length, batch_size, hidden_size)
        ahead, _ = self.forward_layer(inputs.transpose(0, 1))
        turned = inputs.flatten(0, 1).index_select(0, (rows * length + mirrored).flatten())
        behind, _ = self.backward_layer(turned.view(length, batch_size, -1))
        behind = behind.flatten(0, 1).index_select(0, (mirrored * batch_size + rows).T.flatten())

        states = torch.cat([ahead.transpose(0, 1), behind.view(batch_size, length, -1)], dim=-1)
        return states.mul_(mask.unsqueeze(-1).to(states))


@Seq2SeqEncoder.register("bilstm")
class BiLstm(BidirectionalRnn):
    """Registered as "bilstm"."""

    layer = torch.nn.LSTM

    @property
    def runs_flat(self) -> bool:
        """Whether `flat_states` can stand in for `forward` now."""
        layer = self.forward_layer
        return type(layer) is torch.nn.LSTM and is_plain_prediction(next(layer.parameters()))

    def flat_states(
        self, vectors: torch.Tensor, rows: torch.Tensor, lengths: numpy.ndarray
    ) -> torch.Tensor:
        """The states without padding. `flat_lstm_states` explains the arguments."""
        states = flat_lstm_states((self.forward_layer, self.backward_layer), vectors, rows, lengths)
        return torch.cat([states, vectors[rows]], dim=1) if self._skip else states

    @overrides
    def _run_in_bands(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        if not self.runs_flat:
            return super()._run_in_bands(inputs, mask)
        lengths, order = mask.sum(dim=1).sort(descending=True)
        places = torch.arange(mask.numel()).view(mask.shape)[order][mask[order]]
        states = flat_lstm_states(
            (self.forward_layer, self.backward_layer),
            inputs.flatten(0, 1).index_select(0, places),
            torch.arange(len(places)),
            lengths.numpy(),
        )
        padded = states.new_zeros(mask.numel(), states.size(1)).index_copy_(0, places, states)
        return padded.view(*mask.shape, -1)


@Seq2SeqEncoder.register("bigru")
class BiGru(BidirectionalRnn):
    """Registered as "bigru"."""

    layer = torch.nn.GRU


@Seq2SeqEncoder.register("multi_width_cnn")
class MultiWidthCnn(Seq2SeqEncoder):
    """
    Convolutions of several widths side by side, with a state for every token. Registered as
    "multi_width_cnn".

    # Parameters

    input_size : `int`
    num_filters : `int`
        Filters of each width.
    widths : `Sequence[int]`, optional (default = `(2, 3, 4)`)
    """

    def __init__(
        self, input_size: int, num_filters: int, widths: Sequence[int] = (2, 3, 4)
    ) -> None:
        super().__init__()
        self._input_size = input_size
        self._output_size = num_filters * len(widths)
        self.convolutions = torch.nn.ModuleList(
            torch.nn.Conv2d(input_size, num_filters, (1, width), padding=(0, width // 2))
            for width in widths
        )

    @overrides
    def get_input_dim(self) -> int:
        return self._input_size

    @overrides
    def get_output_dim(self) -> int:
        return self._output_size

    @overrides
    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        inputs = inputs * mask.unsqueeze(-1)
        # On a CPU, the backward pass of one matrix product takes half as long as a convolution's.
        by_product = torch.is_grad_enabled() and inputs.is_cpu
        features = self._by_product(inputs) if by_product else self._by_convolution(inputs)
        return torch.cat(features, dim=-1).relu_()

    def filters(self) -> list[torch.Tensor]:
        """The weights of each width, as (width, num_filters, input_size)."""
        weights = (each.get_parameter("weight") for each in self.convolutions)
        return [each[:, :, 0].permute(2, 0, 1) for each in weights]

    def _by_convolution(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        # Seen as a channels-last image, the input needs no transposing in memory.
        # Shape: (1, input_size, batch_size, length)
        image = inputs.unsqueeze(0).permute(0, 3, 1, 2)
        return [
            convolution(image).permute(0, 2, 3, 1)[0, :, : inputs.size(1)]
            for convolution in self.convolutions
        ]

    def _by_product(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        """Multiply each token by every column of every filter, then shift and add."""
        filters = self.filters()
        columns = torch.cat(filters)
        widest, length = max(map(len, filters)), inputs.size(1)
        padded = functional.pad(inputs, (0, 0, widest // 2, (widest - 1) // 2))
        products = iter(
            functional.linear(padded, columns.flatten(0, 1)).chunk(len(columns), dim=-1)
        )
        features = []
        for convolution, width in zip(self.convolutions, map(len, filters), strict=True):
            first = widest // 2 - width // 2
            terms = (next(products)[:, at : at + length] for at in range(first, first + width))
            features.append(sum(terms, start=convolution.get_parameter("bias")))
        return features
