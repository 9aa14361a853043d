"""Scores records by how likely a reviewer is to include them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy
from scipy import sparse
from sklearn.svm import LinearSVC

from pico_allen.record.screening import Decision
from pico_allen.review.features import Features
from pico_allen.review.question import WEIGHTS, read_question, standardised

#: The most examples of each kind that are learnt from, so that ranking stays quick.
MOST_EXAMPLES = 2_000
_FEWEST_EXCLUDED = 30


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
    as_example: float = 0.0
    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)


def is_wanted(decision: Decision) -> bool:
    """Whether to look for more like this record. A "maybe" is still worth a reviewer's time."""
    return decision.decision != "exclude"


class Ranker:
    """Scores the records of `features` by `question`, which may be blank, and by decisions."""

    def __init__(self, features: Features, question: str, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings()
        asked = read_question(question, features)
        self._has_question = bool(question.strip())
        self._prior = standardised(asked.signals @ [settings.weights[name] for name in WEIGHTS])
        # Each block of features has its scale, and the question's row in it.
        self._blocks = [
            *(
                (rows, 1.0 if part == "text" else settings.parts, asked.words)
                for part, rows in features.words.items()
            ),
            *((rows, settings.meanings, asked.meaning) for rows in features.meanings.values()),
        ]
        traits = features.traits - features.traits.mean(axis=0)
        self._blocks.append((traits, settings.traits, traits[self._prior.argmax()]))
        self._shuffled = numpy.random.default_rng(0).permutation(len(self._prior))

    def scores(self, decisions: Mapping[int, bool]) -> numpy.ndarray:
        """Each record's score, given whether the records in some rows were included."""
        settings = self._settings
        included = [row for row, decision in decisions.items() if decision]
        excluded = [row for row, decision in decisions.items() if not decision]
        asked = settings.as_example * self._has_question
        if not (included or (excluded and asked)):
            return self._prior * self._has_question
        # Most records are excluded in the end, so random ones stand in until enough have been.
        others = [row for row in self._shuffled[:_FEWEST_EXCLUDED].tolist() if row not in decisions]
        excluded += others[len(excluded) :]
        if not excluded:
            return self._prior
        learnt = standardised(self._classify(_thinned(included), _thinned(excluded), asked))
        found = len(included)
        if not found:
            return self._prior + 0.3 * learnt
        fading = settings.fading * settings.half_life / (settings.half_life + found)
        return learnt + (settings.lasting + fading) * self._prior

    def _classify(self, included: list[int], excluded: list[int], asked: float) -> numpy.ndarray:
        rows = included + excluded
        examples = sparse.vstack(
            [
                sparse.csr_array(numpy.concatenate([s * row for _, s, row in self._blocks])[None]),
                sparse.hstack([sparse.csr_array(b[rows]) * s for b, s, _ in self._blocks], "csr"),
            ]
        )
        against = (asked + len(included)) / (self._settings.balance * len(excluded))
        weights = numpy.array([asked] + [1.0] * len(included) + [against] * len(excluded))
        targets = numpy.arange(len(weights)) <= len(included)
        machine = LinearSVC(C=self._settings.cost, dual=True, tol=0.05, random_state=0)
        machine.fit(examples, targets, weights / weights.mean())
        ends = numpy.cumsum([block.shape[1] for block, _, _ in self._blocks])
        parts = numpy.split(machine.coef_[0].astype(numpy.float32), ends[:-1])
        return sum(b @ (s * part) for (b, s, _), part in zip(self._blocks, parts, strict=True))


def _thinned(rows: list[int]) -> list[int]:
    return rows[:: -(-len(rows) // MOST_EXAMPLES) or 1]
