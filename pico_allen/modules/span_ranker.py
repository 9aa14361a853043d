"""Ranks all the short spans of an abstract, once for each question that is asked of it."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy
import torch
from torch.nn import functional

from pico_allen.dataset_readers.answers import MOST_WORDS, Matches
from pico_allen.text.phrase_spans import Line, Phrase

# A phrase's probability is summed over its mentions among this many spans.
_SPANS_POOLED = 24
_MOST_PHRASES = 6
_LEAST_CHANCE = 0.02


class SpanRanker(torch.nn.Module):
    """
    A span's score is the sum of those of its first token, its last, all its tokens and its length.
    An abstract's spans share one softmax for each label.
    """

    def __init__(self, input_dim: int, num_labels: int) -> None:
        super().__init__()
        self.parts = torch.nn.Linear(input_dim, 3 * num_labels)
        self.lengths = torch.nn.Parameter(torch.zeros(num_labels, 1, MOST_WORDS))

    def forward(self, parts: torch.Tensor, line_sizes: Sequence[int]) -> torch.Tensor:
        """
        `parts` is the output of `self.parts` in reading order, and `line_sizes` counts each line's
        tokens. The scores have shape (num_labels, total_tokens, MOST_WORDS), by first token and
        length. A span that leaves its line is impossible.
        """
        # Shape: (3 * num_labels, total_tokens, MOST_WORDS)
        windows = functional.pad(parts.float().T, (0, MOST_WORDS - 1)).unfold(1, MOST_WORDS, 1)
        first, last, inside = windows.chunk(3)
        room = numpy.cumsum(line_sizes).repeat(line_sizes) - numpy.arange(len(parts))
        leaves = torch.from_numpy(room[:, None] <= numpy.arange(MOST_WORDS)).to(parts.device)
        scores = inside.cumsum(dim=2).add_(last).add_(first[:, :, :1]).add_(self.lengths)
        return scores.masked_fill_(leaves, -torch.inf)


def answer_loss(scores: torch.Tensor, answers: Sequence[Matches]) -> torch.Tensor:
    """
    For one abstract's `scores`, the sum over labels of the mean loss of their answers. An answer's
    is the negative log of the probability of its spans, each weighted by how well it matches.
    """
    chances = scores.flatten(1).log_softmax(dim=1)
    counts = numpy.bincount([each.label for each in answers])
    losses = [
        (chances[label, torch.from_numpy(spans)] + torch.from_numpy(weights).to(chances).log())
        .logsumexp(dim=0)
        .div(-counts[label])
        for label, spans, weights in answers
    ]
    return torch.stack(losses).sum()


def best_phrases(
    scores: torch.Tensor,
    lines: Sequence[Line],
    words: Sequence[Sequence[tuple[int, int, int]]],
    labels: Sequence[str],
) -> list[tuple[Phrase, float]]:
    """For one abstract's `scores`, each label's likeliest wordings, each at its best mention."""
    chances, spans = scores.flatten(1).softmax(dim=1).topk(min(_SPANS_POOLED, scores[0].numel()))
    starts = list(accumulate(map(len, words), initial=0))
    found = []
    for label, *best in zip(labels, spans.tolist(), chances.tolist(), strict=True):
        totals: dict[str, float] = {}
        places: dict[str, tuple[Line, int, int]] = {}
        for span, chance in zip(*best, strict=True):
            if chance < _LEAST_CHANCE / 10:
                break
            first, more = divmod(span, MOST_WORDS)
            at = bisect(starts, first) - 1
            first -= starts[at]
            line, start, end = lines[at], words[at][first][0], words[at][first + more][1]
            text = line.text[start:end].lower()
            totals[text] = totals.get(text, 0.0) + chance
            places.setdefault(text, (line, start, end))
        for text in sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_PHRASES]:
            if totals[text] >= _LEAST_CHANCE:
                line, start, end = places[text]
                phrase = Phrase(label, *line.given_span(start, end), line.in_title)
                found.append((phrase, min(totals[text], 1.0)))
    return found
