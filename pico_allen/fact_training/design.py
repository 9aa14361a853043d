"""
Train the classifier of study designs.

StudyTypeTeller is small and all neuroscience. So other abstracts are added, labelled by the rules
or by their publication types, with the words that state the design hidden.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from scipy import sparse

from pico_allen.extraction import study_design as names
from pico_allen.extraction.design_facts import implied_design, plain_parts
from pico_allen.extraction.design_features import (
    FAMILIES,
    KINDS,
    OTHER,
    Evidence,
    evidence_of,
    family_of,
)
from pico_allen.extraction.linear import Linear
from pico_allen.extraction.prose import Prose
from pico_allen.fact_training.examples import Example
from pico_allen.fact_training.fitting import Array, choice_loss, feature_matrix, minimise
from pico_allen.vectors import load_vectors

_STATING = re.compile(r"(?:T:)?(?:cohort|cross|sectional|qualitative)")
_TYPES = {"Case Reports": names.CASE_REPORT, "Review": names.REVIEW}
MOST_WORDS = 15_000
MOST_WEAK = 500
WEAK_WEIGHT = 0.1
VECTOR_SCALE = 0.25
SHAPE_SCALE = 0.3
DECAY = 0.05
#: A third of StudyTypeTeller has no type, which makes the classifier too shy of naming one.
OTHER_HANDICAP = 0.5


class _Case(NamedTuple):
    evidence: Evidence
    design: str
    weight: float


def _cases(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> Iterator[_Case]:
    for example in labelled:
        prose = Prose.of(example.document)
        stated = names.stated_design(*plain_parts(prose))
        yield _Case(evidence_of(prose, stated), str(example.family), 1.0)
    taken: Counter[str] = Counter()
    for example in unlabelled:
        prose = Prose.of(example.document)
        title, own, whole = plain_parts(prose)
        design = names.stated_design(title, own, whole)
        design = design or next(filter(None, map(_TYPES.get, example.publication_types)), None)
        if design is None and implied_design(f"{title} | {own}") == names.DIAGNOSTIC:
            design = names.DIAGNOSTIC
        if design and taken[design] < MOST_WEAK:
            taken[design] += 1
            words, shape = evidence_of(prose, None)
            words = [word for word in words if not _STATING.fullmatch(word)]
            # The designs are in other proportions here, which "WEAK" absorbs.
            yield _Case(Evidence(words, [*shape, "WEAK"]), design, WEAK_WEIGHT)


def train(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> Linear:
    """A model whose outputs are `FAMILIES` and then `KINDS`."""
    return _fit(list(_cases(labelled, unlabelled)))


def _fit(cases: list[_Case]) -> Linear:
    counts = Counter(word for case in cases for word in case.evidence.words)
    words = sorted(word for word, count in counts.most_common(MOST_WORDS) if count > 2)
    shapes = sorted({name for case in cases for name in case.evidence.shape})
    rarity = numpy.log(len(cases) / numpy.array([counts[word] for word in words])) + 1
    rarity /= 4
    # A word's weights are its own plus a projection of its vector, which like words share.
    vectors = load_vectors()
    meaning = vectors.lookup(words) * numpy.array([[word in vectors] for word in words])
    meaning *= VECTOR_SCALE / meaning[meaning.any(axis=1)].std()

    lengths = sparse.diags_array([case.evidence.word_weight for case in cases])
    of_words = lengths @ feature_matrix([case.evidence.words for case in cases], words)
    of_words = of_words @ sparse.diags_array(rarity)
    of_shapes = SHAPE_SCALE * feature_matrix([case.evidence.shape for case in cases], shapes)
    matrix = sparse.hstack([of_words, of_shapes, sparse.csr_array(of_words @ meaning / 4)]).tocsr()

    def head(outputs: Sequence[str], rows: list[int], answers: list[list[str]]) -> Array:
        right = numpy.array([[name in answer for name in outputs] for answer in answers])
        weights = numpy.array([cases[row].weight for row in rows])
        inputs, sizes = matrix[rows], numpy.full(len(rows), len(outputs))

        def loss(parameters: Array) -> tuple[float, Array]:
            scores = inputs @ parameters.reshape(-1, len(outputs))
            value, gradient = choice_loss(scores.ravel(), right.ravel(), sizes, weights)
            return value, (inputs.T @ gradient.reshape(scores.shape)).ravel()

        found = minimise(loss, matrix.shape[1] * len(outputs), DECAY).reshape(-1, len(outputs))
        own, shape, shared = numpy.split(found, [len(words), len(words) + len(shapes)])
        return numpy.vstack([rarity[:, None] * (own + meaning @ shared / 4), SHAPE_SCALE * shape])

    # A cohort may have had an intervention, and StudyTypeTeller would then call it that.
    answers = [
        [family_of(case.design), *[names.NON_RANDOMISED] * (case.design == names.COHORT)]
        for case in cases
    ]
    families = head(FAMILIES, list(range(len(cases))), answers)
    families[len(words) + shapes.index("BIAS"), FAMILIES.index(OTHER)] -= OTHER_HANDICAP
    rows = [row for row, case in enumerate(cases) if case.design in KINDS]
    kinds = head(KINDS, rows, [[cases[row].design] for row in rows])
    return Linear([*words, *shapes], [*FAMILIES, *KINDS], numpy.hstack([families, kinds]))
