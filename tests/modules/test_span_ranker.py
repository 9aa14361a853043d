import itertools

import torch

from pico_allen.dataset_readers.answers import MOST_WORDS
from pico_allen.modules.span_ranker import SpanRanker


def test_scores_equal_a_sum_over_each_span():
    torch.manual_seed(0)
    ranker, parts, sizes = SpanRanker(3, 2), torch.randn(20, 6), [1, 15, 4]
    torch.nn.init.normal_(ranker.lengths)
    scores = ranker(parts, sizes)
    line_of = [line for line, size in enumerate(sizes) for _ in range(size)]
    for label, first, more in itertools.product(range(2), range(20), range(MOST_WORDS)):
        last, expected = first + more, torch.tensor(-torch.inf)
        if last < 20 and line_of[first] == line_of[last]:
            expected = parts[first, label] + parts[last, 2 + label] + ranker.lengths[label, 0, more]
            expected = expected + parts[first : last + 1, 4 + label].sum()
        torch.testing.assert_close(scores[label, first, more], expected)
