"""Replays a finished review, to see how soon a ranker would have shown its included records."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy

from pico_allen.errors import InputError
from pico_allen.record.document import Document
from pico_allen.review.features import Features, Vocabulary
from pico_allen.review.ranker import Ranker, is_wanted

RECALL = 0.95
#: The records are ranked again once the decisions have grown by this share, or by one.
GROWTH = 0.02

_COLUMNS = ["included", "label_included"]
_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes", "include", "included"), True)
_ANSWERS |= dict.fromkeys(("0", "0.0", "false", "no", "exclude", "excluded"), False)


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
    score: Callable[[Mapping[int, bool]], numpy.ndarray],
    included: Sequence[bool],
    growth: float = GROWTH,
) -> Replay:
    """Screen by `score`, which is told of the decisions so far and gives each record a number."""
    decisions: dict[int, bool] = {}
    waiting = numpy.arange(len(included))
    to_find = sum(included)
    while to_find:
        waiting = waiting[numpy.lexsort((waiting, -score(decisions)[waiting]))]
        shown, waiting = numpy.split(waiting, [max(1, int(growth * len(decisions)))])
        for row in shown.tolist():
            decisions[row] = included[row]
            to_find -= included[row]
    return Replay([*decisions.values(), *[False] * len(waiting)])


def simulate(documents: Iterable[Document], question: str, column: str | None = None) -> Replay:
    """Replay labelled documents with our ranker. `column` is as for `was_included`."""
    vocabulary = Vocabulary()
    profiles, included = [], []
    for document in documents:
        included.append(was_included(document, column))
        profiles.append(vocabulary.profile(document))
    if len(set(included)) < 2:
        raise InputError(
            "a replay needs both included and excluded records, "
            f"but {sum(included):,} of {len(included):,} are included"
        )
    # An export often has its included records together, which must not settle ties.
    order = numpy.random.default_rng(0).permutation(len(included)).tolist()
    ranker = Ranker(Features([profiles[row] for row in order], vocabulary), question)
    return replay(ranker.scores, [included[row] for row in order])


def was_included(document: Document, column: str | None = None) -> bool:
    """The answer in `column`, or else in a column with a usual name, or else its decision."""
    fields = {name.strip().casefold(): value for name, value in document.own_fields().items()}
    names = [column.strip().casefold()] if column else _COLUMNS
    name = next((name for name in names if name in fields), None)
    if name is None and not column and document.decision and document.decision.decision:
        return is_wanted(document.decision)
    if name is None:
        cause = f"has no {names[0]!r}; give every record a 0 or a 1 there, or --included-column"
        raise document.fault(InputError(cause))
    if (answer := str(fields[name]).strip().casefold()) not in _ANSWERS:
        raise document.fault(InputError(f"{name!r} must be 0 or 1, not {answer[:40]!r}"))
    return _ANSWERS[answer]
