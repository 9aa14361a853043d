from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from pico_allen.experiments.significance import bootstrap_f1, percentile_interval, permutation_test


def system(generator, gold_sizes, skill=0.6):
    """Span-like counts: the number predicted varies too."""
    predicted = np.maximum(1, gold_sizes + generator.integers(-1, 2, len(gold_sizes)))
    correct = generator.binomial(np.minimum(predicted, gold_sizes), skill)
    return np.stack([correct, predicted + gold_sizes], axis=1)


def two_systems(seed, size, skill=0.6):
    generator = np.random.default_rng(seed)
    gold_sizes = generator.integers(1, 7, size)
    return system(generator, gold_sizes), system(generator, gold_sizes, skill)


def enumerated_p_value(first, second):
    def gap(pairs):
        one, other = (
            Fraction(2 * sum(row[0] for row in rows), sum(row[1] for row in rows))
            for rows in zip(*pairs, strict=True)
        )
        return abs(one - other)

    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    gaps = [gap(swapped) for swapped in product(*((pair, pair[::-1]) for pair in pairs))]
    return sum(other >= gaps[0] for other in gaps) / len(gaps)


@pytest.mark.parametrize("seed", range(12))
def test_small_cases_equal_enumeration(seed):
    first, second = two_systems(seed, size=1 + seed % 9, skill=0.8)
    assert permutation_test(first, second) == (enumerated_p_value(first, second), True)


@pytest.mark.parametrize("seed", range(4))
def test_sampling_agrees_with_enumeration(seed):
    first, second = two_systems(seed, size=20, skill=0.72)
    exact = permutation_test(first, second, permutations=2**20)
    sampled = permutation_test(first, second, permutations=8000)
    assert exact.exact and not sampled.exact
    error = (exact.p_value * (1 - exact.p_value) / 8000) ** 0.5
    assert sampled.p_value == pytest.approx(exact.p_value, abs=4 * error + 1 / 8000)


def test_p_is_one_for_equal_systems_and_never_zero():
    first, second = two_systems(0, size=500, skill=1.0)
    assert permutation_test(first, first).p_value == 1
    assert permutation_test(first, second, permutations=999).p_value == 1 / 1000


def test_false_positives_come_at_the_stated_rate_and_real_gaps_are_found():
    def rejected(skill, experiments):
        tests = (
            permutation_test(*two_systems(seed, 80, skill), permutations=199, seed=seed)
            for seed in range(experiments)
        )
        return np.mean([test.p_value <= 0.05 for test in tests])

    assert 0.03 < rejected(0.6, 1200) < 0.07  # Three standard errors each way.
    assert rejected(0.8, 50) > 0.9


def test_bootstrap_intervals_cover_the_truth_at_the_stated_rate():
    generator = np.random.default_rng(0)
    covered = []
    for seed in range(400):
        # Sentences of one abstract are right or wrong together, which only resampling whole
        # abstracts allows for.
        counts = np.stack([10 * generator.binomial(1, 0.7, 150), np.full(150, 20)], axis=1)
        low, high = percentile_interval(bootstrap_f1(counts, resamples=400, seed=seed), 0.05)
        covered.append(low <= 0.7 <= high)
    assert 0.91 < np.mean(covered) < 0.985


def test_systems_share_their_resamples():
    first, _ = two_systems(0, size=30)
    samples = bootstrap_f1(np.stack([first, first], axis=1), resamples=50)
    assert samples[:, 0].std() > 0
    assert (samples[:, 0] == samples[:, 1]).all()
