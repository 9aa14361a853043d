"""Scores records by how likely a reviewer is to include them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy
from scipy import sparse
from sklearn.svm import LinearSVC

from pico_allen.record.screening import Decision
from pico_allen.review.features import TRAITS, Features
from pico_allen.review.question import WEIGHTS, question_signals, standardised

#: The most examples of each kind that are learnt from, so that ranking stays quick.
MOST_EXAMPLES = 2_000
#: The least mean score of the records with no abstract, in standard deviations.
_BARE_MEAN = -0.3
_FEW = 20


@dataclass(frozen=True)
class Settings:
    """
    The ranker's settings, as `benchmarks/screening.py` chooses them.

    # Parameters

    cost : `float`
        The support vector machine's C.
    balance : `float`
        How many times the included examples together outweigh the excluded ones.
    lasting, fading, half_life : `float`
        The question's weight beside the classifier's 1 is `lasting`, and `fading` more, of which
        half is left after `half_life` includes.
    aversion : `float`
        Until something is included, the weight of being unlike what has been excluded.
    parts, meanings, traits : `float`
        The scale of each kind of feature, where that of the whole text's words is 1.
    """

    cost: float = 0.02
    balance: float = 5.0
    lasting: float = 0.1
    fading: float = 1.0
    half_life: float = 3.0
    parts: float = 0.5
    meanings: float = 0.3
    traits: float = 0.2
    aversion: float = 0.2
    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)


def is_wanted(decision: Decision) -> bool:
    """Whether to look for more like this record. A "maybe" is still worth a reviewer's time."""
    return decision.decision != "exclude"


class Ranker:
    """Scores the records of `features` by `question`, which may be blank, and by decisions."""

    def __init__(self, features: Features, question: str, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings()
        self._has_question = bool(question.strip())
        signals = question_signals(question, features)
        self._prior = standardised(signals @ [settings.weights[name] for name in WEIGHTS])
        self._words = sparse.hstack(
            [
                rows * (1 if part == "text" else settings.parts)
                for part, rows in features.words.items()
            ],
            format="csr",
        )
        meanings = [settings.meanings * rows for rows in features.meanings.values()]
        traits = settings.traits * (features.traits - features.traits.mean(axis=0))
        self._bare = features.traits[:, TRAITS.index("abstract")] == 0
        self._dense = numpy.hstack([*meanings, traits])

    def scores(self, decisions: Mapping[int, bool]) -> numpy.ndarray:
        """Each record's score, given whether the records in some rows were included."""
        scores = standardised(self._evidence(decisions))
        # A title alone matches few words. That says little against it, so such records are moved
        # up as a group, or an included one would be among the last of all.
        if count := int(self._bare.sum()):
            shortfall = max(_BARE_MEAN - scores[self._bare].mean(), 0)
            scores[self._bare] += shortfall * count / (count + _FEW)
        return scores

    def _evidence(self, decisions: Mapping[int, bool]) -> numpy.ndarray:
        settings = self._settings
        included = [row for row, decision in decisions.items() if decision]
        excluded = [row for row, decision in decisions.items() if not decision]
        if not included:
            unlike = -standardised(self._likeness(excluded)) if excluded else 0.0
            # The first few that are excluded tend to be near misses, and so say little.
            weight = settings.aversion * min(len(excluded) / _FEW, 1) ** 2
            return self._prior * self._has_question + weight * unlike
        if excluded:
            learnt = self._classify(_thinned(included), _thinned(excluded))
        else:
            learnt = self._likeness(included)
        fading = settings.fading * settings.half_life / (settings.half_life + len(included))
        weight = settings.lasting + fading * self._has_question
        return standardised(learnt) + weight * self._prior

    def _likeness(self, rows: list[int]) -> numpy.ndarray:
        """While all decisions are the same, there is nothing for a classifier to tell apart."""
        words, dense = self._words, self._dense
        return words @ words[rows].mean(axis=0) + dense @ dense[rows].mean(axis=0)

    def _classify(self, included: list[int], excluded: list[int]) -> numpy.ndarray:
        rows = included + excluded
        examples = sparse.hstack([self._words[rows], sparse.csr_array(self._dense[rows])], "csr")
        targets = numpy.arange(len(rows)) < len(included)
        weights = numpy.where(targets, self._settings.balance / len(included), 1 / len(excluded))
        machine = LinearSVC(C=self._settings.cost, dual=True, tol=0.05, random_state=0)
        machine.fit(examples, targets, weights / weights.mean())
        learnt, split = machine.coef_[0].astype(numpy.float32), self._words.shape[1]
        return self._words @ learnt[:split] + self._dense @ learnt[split:]


def _thinned(rows: list[int]) -> list[int]:
    return rows[:: math.ceil(len(rows) / MOST_EXAMPLES)]
