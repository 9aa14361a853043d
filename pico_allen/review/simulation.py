"""Replays a finished review, to see how soon a ranker would have shown its included records."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy

RECALL = 0.95
#: The records are ranked again once the decisions have grown by this share, or by one.
GROWTH = 0.02


class Replay(NamedTuple):
    """Whether each record was included, in the order shown. There must be some of each kind."""

    included: Sequence[bool]

    @property
    def loss(self) -> float:
        """The share of (included, excluded) pairs that were shown in the wrong order."""
        included = numpy.array(self.included, dtype=bool)
        wrong = numpy.cumsum(~included)[included].sum()
        return float(wrong / (included.sum() * (~included).sum()))

    def screened_for(self, recall: float) -> int:
        """How many records were shown until this share of the included ones had been."""
        places = numpy.flatnonzero(self.included)
        return int(places[math.ceil(round(recall * len(places), 9)) - 1]) + 1

    @property
    def work_saved(self) -> float:
        """The share of records still unseen at 95% recall, less the 5% that chance would leave."""
        return RECALL - self.screened_for(RECALL) / len(self.included)


def replay(
    score: Callable[[Mapping[int, bool]], numpy.ndarray], included: Sequence[bool]
) -> Replay:
    """Screen by `score`, which is told of the decisions so far and gives each record a number."""
    decisions: dict[int, bool] = {}
    waiting = numpy.arange(len(included))
    to_find = sum(included)
    while to_find:
        waiting = waiting[numpy.lexsort((waiting, -score(decisions)[waiting]))]
        shown, waiting = numpy.split(waiting, [max(1, int(GROWTH * len(decisions)))])
        for row in shown.tolist():
            decisions[row] = included[row]
            to_find -= included[row]
    return Replay([*decisions.values(), *[False] * len(waiting)])
