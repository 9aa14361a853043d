"""
Train the choice of the sample size among an abstract's numbers.

The PICO Corpus is all trials in breast cancer. So other abstracts are added where the cautious
rules of `extraction.sample_size` are sure of their answer.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pico_allen.extraction.arms import find_arms
from pico_allen.extraction.counts import candidates, counts_in
from pico_allen.extraction.linear import Linear
from pico_allen.extraction.prose import Prose
from pico_allen.extraction.sample_size import PEOPLE, sample_size
from pico_allen.fact_training.examples import Example
from pico_allen.fact_training.fitting import Choice, common_features, fit_choices

# An abstract whose own sentences have none of these words is taken to count no people.
_OF_A_SAMPLE = frozenset({*PEOPLE, "n", "sample", "enrolled", "recruited", "randomized", "total"})
WEAK_WEIGHT = 0.15
DECAY = 1.0


def _choices(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> Iterator[Choice]:
    for example in labelled:
        yield from _choice(Prose.of(example.document), example.sizes, 1.0)
    for example in unlabelled:
        prose = Prose.of(example.document)
        lines = prose.sentences
        if size := sample_size([line.text for line in lines], [line.role for line in lines]):
            yield from _choice(prose, [size], WEAK_WEIGHT)
        elif _has_only_arms(prose) or all(
            _OF_A_SAMPLE.isdisjoint(line.tokens) for line in prose.own
        ):
            yield from _choice(prose, [], WEAK_WEIGHT)


def _has_only_arms(prose: Prose) -> bool:
    counts = [count for line in prose.lines for count in counts_in(line)]
    sizes = [arm.size.value for arm in find_arms(counts, None)]
    return bool(sizes) and all(count.value <= max(sizes) for count in counts)


def _choice(prose: Prose, sizes: Sequence[int], weight: float) -> Iterator[Choice]:
    counts, options = candidates(prose)
    # Where several totals are marked, such as those randomised and analysed, any will do.
    right = [count.value in sizes for count in counts]
    if counts and (any(right) or not sizes):
        yield Choice(options, [*right, not sizes], weight)


def train(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> Linear:
    """A model with one output: a count's score."""
    return _fit(list(_choices(labelled, unlabelled)))


def _fit(choices: list[Choice]) -> Linear:
    features = common_features(([x for each in case.options for x in each] for case in choices), 3)
    return Linear(features, ["total"], fit_choices(choices, features, DECAY)[:, None])
