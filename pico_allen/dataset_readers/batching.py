"""Lay out the sentences of a batch so that little work goes into padding."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, TypedDict

import numpy
import torch
from allennlp.data import TextFieldTensors

# A group ends when its sentences fall below this share of its longest one...
_SHORTEST_SHARE = 0.8
# ...unless it has too few cells to be worth a pass. Small groups suit a CPU's cache.
_CPU_CELLS = (1024, 4096)
_CPU_TRANSFORMER_CELLS = (160, 1024)
# A GPU takes as long over a small group as over a large one, so there groups are joined.
_GPU_CELLS = (16384, 32768)


class IndexedSentences(NamedTuple):
    """One abstract's sentences as ids: `rows[indexer][key][sentence]`, without padding."""

    texts: list[str]
    lengths: list[int]
    rows: dict[str, dict[str, list]]
    for_transformer: bool = False


class SentenceGroup(TypedDict):
    """Sentences of about the same length, from any abstracts of the batch."""

    tokens: TextFieldTensors
    mask: torch.Tensor  # Shape: (group_size, num_tokens)
    abstracts: torch.Tensor  # Shape: (group_size,); the abstract that each is from


class SentenceBatch(TypedDict):
    """The real sentences of a batch. Padding sentences exist only in `mask`."""

    texts: list[list[str]]
    groups: tuple[SentenceGroup, ...]
    # Shape: (total_sentences,); where each sentence, in reading order, lies in the joined groups
    order: torch.Tensor
    # Shape: (total_sentences,); where each lies in the flattened `mask`
    slots: torch.Tensor
    mask: torch.Tensor  # Shape: (batch_size, num_sentences)


def batch_sentences(abstracts: Sequence[IndexedSentences]) -> SentenceBatch:
    """Sort the abstracts' sentences by length and pad them in groups that suit a CPU."""
    counts = numpy.array([len(abstract.texts) for abstract in abstracts])
    mask = _mask_of(counts)
    owners = numpy.repeat(numpy.arange(len(abstracts)), counts)
    lengths = numpy.fromiter(chain.from_iterable(each.lengths for each in abstracts), int)
    longest_first = numpy.argsort(-lengths, kind="stable")
    rows = {
        name: {key: [row for each in abstracts for row in each.rows[name][key]] for key in keys}
        for name, keys in abstracts[0].rows.items()
    }
    groups: list[SentenceGroup] = []
    limits = _CPU_TRANSFORMER_CELLS if abstracts[0].for_transformer else _CPU_CELLS
    for start, end in _group_edges(lengths[longest_first].tolist(), repeat(1), limits):
        members = longest_first[start:end]
        indices = members.tolist()
        tokens = {
            name: {key: _pad([each[index] for index in indices]) for key, each in keys.items()}
            for name, keys in rows.items()
        }
        groups.append(
            {
                "tokens": tokens,
                "mask": torch.from_numpy(_mask_of(lengths[members])),
                "abstracts": torch.from_numpy(owners[members]),
            }
        )
    return {
        "texts": [abstract.texts for abstract in abstracts],
        "groups": tuple(groups),
        "order": torch.from_numpy(numpy.argsort(longest_first)),
        "slots": torch.from_numpy(numpy.flatnonzero(mask)),
        "mask": torch.from_numpy(mask),
    }


def for_its_device(batch: SentenceBatch) -> SentenceBatch:
    """
    The batch with groups that suit the device that it is on. A model calls this, since the data
    loader cannot know where its batches will go. Sentences keep their order.
    """
    groups = batch["groups"]
    if batch["mask"].is_cpu or len(groups) < 2:
        return batch
    rows, lengths = zip(*(group["mask"].shape for group in groups), strict=True)
    edges = _group_edges(lengths, rows, _GPU_CELLS)
    return {**batch, "groups": tuple(_joined(groups[start:end]) for start, end in edges)}


def _joined(parts: Sequence[Any]) -> Any:
    """Groups, or the same tensor of each, one after another and padded with zeros."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, dict):
        return {key: _joined([part[key] for part in parts]) for key in first}
    _, *shape = map(max, zip(*(part.shape for part in parts), strict=True))
    rows = [len(part) for part in parts]
    joined = first.new_zeros(sum(rows), *shape)
    for target, part in zip(joined.split(rows), parts, strict=True):
        target[tuple(map(slice, part.shape))] = part
    return joined


def in_abstracts(vectors: torch.Tensor, batch: SentenceBatch) -> torch.Tensor:
    """Pad (total_sentences, size) in reading order to (batch_size, num_sentences, size)."""
    padded = vectors.new_zeros(batch["mask"].numel(), vectors.size(1))
    return padded.index_copy(0, batch["slots"], vectors).view(*batch["mask"].shape, -1)


def _mask_of(lengths: numpy.ndarray) -> numpy.ndarray:
    return numpy.arange(lengths.max()) < lengths[:, None]


def _group_edges(
    descending: Sequence[int], rows: Iterable[int], limits: tuple[int, int]
) -> Iterator[tuple[int, int]]:
    """Group items of these lengths, each of so many `rows`, by the `limits` on their cells."""
    fewest, most = limits
    start = cells = 0
    for index, (length, count) in enumerate(zip(descending, rows, strict=False)):
        if cells >= most or (cells >= fewest and length < _SHORTEST_SHARE * descending[start]):
            yield start, index
            start, cells = index, 0
        cells += count * descending[start]
    if descending:
        yield start, len(descending)


def _pad(rows: list) -> torch.Tensor:
    """Stack lists of ids, or arrays of any rank, with zeros after each."""
    if isinstance(rows[0], list):
        mask = _mask_of(numpy.fromiter(map(len, rows), int))
        padded = numpy.zeros(mask.shape, dtype=numpy.int64)
        padded[mask] = numpy.fromiter(chain.from_iterable(rows), numpy.int64)
    else:
        shape = numpy.max([row.shape for row in rows], axis=0)
        padded = numpy.zeros((len(rows), *shape), dtype=rows[0].dtype)
        for target, row in zip(padded, rows, strict=True):
            target[tuple(map(slice, row.shape))] = row
    return torch.from_numpy(padded)
