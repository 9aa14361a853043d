"""The general span scorer: an MLP over any span representation and the span's length."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules.span_extractors import (
    BidirectionalEndpointSpanExtractor,
    EndpointSpanExtractor,
    SpanExtractor,
)
from overrides import overrides
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from pico_allen.modules.decoders.layers import check_layer
from pico_allen.modules.decoders.span_scorer import BoundaryProjection, SpanScorer

# About how many numbers the largest tensor of one chunk of spans may hold.
_CHUNK_ELEMENTS = 2**22

# Some spans, as columns of (row, first, last), and what computes their share of the hidden layer.
_Chunk = tuple[Tensor, Callable[[], Tensor]]


@SpanScorer.register("mlp")
class MlpSpanScorer(SpanScorer):
    """
    A network with one hidden ReLU layer over a span's vector and its one-hot length. Its cost,
    and that of inference, is quadratic in the number of sentences. Spans in the padding are
    never scored. Large batches go in chunks that the backward pass computes again, so only the
    scores of all spans are ever held at once, never their vectors.

    Registered as a `SpanScorer` with name "mlp".

    # Parameters

    span_extractor : `SpanExtractor`, optional
        Makes the span's vector. It is given its `input_dim`. By default the vector is that of
        the "boundary" scorer, which is much faster because it need not be built.
    hidden_dim : `int`, optional (default = `100`)
        The size of the hidden layer.
    dropout : `float`, optional (default = `0.0`)
        Dropout on the hidden layer.
    num_lengths : `int`, optional (default = `16`)
        Each length up to this has its own feature. Longer spans share the last.
    """

    def __init__(
        self,
        input_dim: int,
        num_labels: int,
        bidirectional: bool,
        span_extractor: Lazy[SpanExtractor] | None = None,
        hidden_dim: int = 100,
        dropout: float = 0.0,
        num_lengths: int = 16,
    ) -> None:
        super().__init__()
        if hidden_dim is None:
            raise ConfigurationError("the mlp span scorer needs a hidden_dim")
        check_layer(hidden_dim, dropout)
        if num_lengths < 1:
            raise ConfigurationError(f"num_lengths must be at least 1, not {num_lengths}")
        if span_extractor is None:
            self.extractor = None
            self.boundaries = BoundaryProjection(input_dim, hidden_dim, bidirectional)
        else:
            self.extractor = span_extractor.construct(input_dim=input_dim)
            if self.extractor.get_input_dim() != input_dim:
                raise ConfigurationError(
                    f"the span extractor takes {self.extractor.get_input_dim()} numbers a "
                    f"sentence but would be given {input_dim}; leave out its input_dim"
                )
            self.hidden = torch.nn.Linear(self.extractor.get_output_dim(), hidden_dim, bias=False)
        # The hidden layer's weights for the one-hot length. They stand in for its bias too.
        self.lengths = torch.nn.Parameter(torch.zeros(num_lengths, hidden_dim))
        self.dropout = torch.nn.Dropout(dropout)
        self.output = torch.nn.Linear(hidden_dim, num_labels)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        batch, sentences = mask.shape
        size, chunks = self._chunks(states, mask)
        recompute = torch.is_grad_enabled() and size > _CHUNK_ELEMENTS
        places, scores = [], []
        for (rows, first, last), hidden in chunks:
            score = partial(self._score, hidden, last - first)
            scores.append(checkpoint(score, use_reentrant=False) if recompute else score())
            places.append(torch.stack([rows, first, last]))
        rows, first, last = torch.cat(places, 1)
        # Shape: (first, last, labels, batch), the layout that inference works in
        table = scores[0].new_zeros(sentences, sentences, self.output.out_features, batch)
        table[first, last, :, rows] = torch.cat(scores)
        return table.permute(3, 0, 1, 2)

    def _score(self, hidden: Callable[[], Tensor], widths: Tensor) -> Tensor:
        lengths = self.lengths.index_select(0, widths.clamp_max(len(self.lengths) - 1))
        return self.output(self.dropout(lengths.add_(hidden()).relu_()))

    def _chunks(self, states: Tensor, mask: Tensor) -> tuple[int, Iterator[_Chunk]]:
        """The most numbers that scoring all spans at once might hold, and the spans in chunks."""
        lengths = mask.sum(1).tolist()
        size = sum(length * (length + 1) // 2 * self._span_size(length) for length in lengths)
        if self.extractor is None:
            return size, self._boundary_chunks(states, mask)
        return size, self._extractor_chunks(states, lengths)

    def _span_size(self, length: int) -> int:
        """The numbers held for one span of up to `length` sentences."""
        size = self.output.in_features
        if self.extractor is not None:
            size += self.extractor.get_output_dim()
            endpoints = (EndpointSpanExtractor, BidirectionalEndpointSpanExtractor)
            if not isinstance(self.extractor, endpoints):
                size += length * self.extractor.get_input_dim()
        return size

    def _boundary_chunks(self, states: Tensor, mask: Tensor) -> Iterator[_Chunk]:
        # Shape: (batch * sentences, hidden_dim) each
        opening, closing = (part.flatten(0, 1) for part in self.boundaries(states, mask))

        def hidden(rows: Tensor, first: Tensor, last: Tensor) -> Tensor:
            offsets = rows * mask.size(1)
            return opening.index_select(0, offsets + first).add_(
                closing.index_select(0, offsets + last)
            )

        spans = mask.unsqueeze(1).expand(-1, mask.size(1), -1).triu().nonzero().T
        for chunk in spans.split(max(1, _CHUNK_ELEMENTS // self._span_size(1)), 1):
            yield chunk, partial(hidden, *chunk)

    def _extractor_chunks(self, states: Tensor, lengths: list[int]) -> Iterator[_Chunk]:
        # Abstracts of one length go together, so that no extractor ever sees padding.
        for length in sorted(set(lengths)):
            members = [row for row, other in enumerate(lengths) if other == length]
            rows = torch.tensor(members, device=states.device)
            group = states[rows, :length].to(self.lengths.dtype)
            # Shape: (2, spans). Pooling pads a chunk to its longest span, so they go by length:
            # longest first, so that each chunk fits in the memory that the last one freed.
            spans = torch.triu_indices(length, length, device=states.device)
            spans = spans[:, (spans[0] - spans[1]).argsort(stable=True)]
            step = max(1, _CHUNK_ELEMENTS // (len(rows) * self._span_size(length)))
            for chunk in spans.split(step, 1):
                owners = rows.repeat_interleave(chunk.size(1)).unsqueeze(0)
                places = torch.cat([owners, chunk.repeat(1, len(rows))])
                yield places, partial(self._extract, group, chunk.T)

    def _extract(self, states: Tensor, spans: Tensor) -> Tensor:
        assert self.extractor is not None
        # AllenNLP's pooling extractors cannot work in bfloat16.
        with torch.autocast(states.device.type, enabled=False):
            vectors = self.extractor(states, spans.repeat(len(states), 1, 1))
        return self.hidden(vectors.flatten(0, 1))
