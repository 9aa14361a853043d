"""Maximum likelihood for linear models, where several answers may be right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy
from scipy import optimize, sparse

Array = numpy.ndarray


class Choice(NamedTuple):
    """Options, each a list of features; which of them are right; and how much this case counts."""

    options: list[list[str]]
    right: list[bool]
    weight: float = 1.0


def common_features(cases: Iterable[Iterable[str]], least: int) -> list[str]:
    """The features that at least `least` cases have."""
    counts = Counter(name for case in cases for name in set(case))
    return sorted(name for name, count in counts.items() if count >= least)


def feature_matrix(items: Sequence[Iterable[str]], features: Sequence[str]) -> sparse.csr_array:
    """Shape: (num_items, num_features). How often each item has each feature."""
    columns = {name: column for column, name in enumerate(features)}
    rows = [[columns[name] for name in item if name in columns] for item in items]
    starts = numpy.cumsum([0, *map(len, rows)])
    indices = numpy.fromiter((column for row in rows for column in row), numpy.int32)
    ones = numpy.ones(len(indices), numpy.float32)
    return sparse.csr_array((ones, indices, starts), shape=(len(rows), len(features)))


def choice_loss(scores: Array, right: Array, sizes: Array, weights: Array) -> tuple[float, Array]:
    """
    The weighted negative log of the probability that each case gives its right options, and its
    gradient. `scores` and `right` list the options case by case, and `sizes` counts each case's.
    """
    starts = numpy.cumsum(sizes) - sizes

    def normalise(values: Array) -> tuple[Array, Array]:
        top = numpy.maximum.reduceat(values, starts)
        shares = numpy.exp(values - top.repeat(sizes))
        total = numpy.add.reduceat(shares, starts)
        return top + numpy.log(total), shares / total.repeat(sizes)

    log_all, of_all = normalise(scores)
    log_right, of_right = normalise(numpy.where(right, scores, -numpy.inf))
    return float(weights @ (log_all - log_right)), weights.repeat(sizes) * (of_all - of_right)


def minimise(loss: Callable[[Array], tuple[float, Array]], size: int, decay: float) -> Array:
    """The `size` parameters that minimise `loss`, which gives its gradient too, with an L2 term."""

    def total(parameters: Array) -> tuple[float, Array]:
        value, gradient = loss(parameters)
        return value + decay / 2 * parameters @ parameters, gradient + decay * parameters

    options = {"maxiter": 120, "ftol": 1e-6}
    return optimize.minimize(
        total, numpy.zeros(size), jac=True, method="L-BFGS-B", options=options
    ).x


def fit_choices(choices: Sequence[Choice], features: Sequence[str], decay: float) -> Array:
    """Shape: (num_features,). Weights under which the right options score highest."""
    matrix = feature_matrix([option for each in choices for option in each.options], features)
    right = numpy.concatenate([each.right for each in choices])
    sizes = numpy.array([len(each.options) for each in choices])
    weights = numpy.array([each.weight for each in choices])

    def loss(parameters: Array) -> tuple[float, Array]:
        value, gradient = choice_loss(matrix @ parameters, right, sizes, weights)
        return value, matrix.T @ gradient

    return minimise(loss, len(features), decay)
