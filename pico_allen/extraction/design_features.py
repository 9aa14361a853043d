"""What the classifier of study designs sees of an abstract, and the classes that it knows."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy

from pico_allen.extraction import study_design as names
from pico_allen.extraction.linear import Linear
from pico_allen.extraction.prose import Prose

#: Observational studies, and papers of no design that we name.
OTHER = "Other"
#: The classifier gives a probability to each family, and apart from that to each of `KINDS`.
FAMILIES = (
    *(names.RANDOMISED_TRIAL, names.NON_RANDOMISED, names.PROTOCOL, names.SYSTEMATIC_REVIEW),
    *(names.REVIEW, names.CASE_REPORT, names.ANIMAL, names.IN_VITRO, OTHER),
)
KINDS = (
    *(names.COHORT, names.CASE_CONTROL, names.CROSS_SECTIONAL),
    *(names.QUALITATIVE, names.DIAGNOSTIC),
)
_FAMILY_OF = {name: name for name in FAMILIES} | dict.fromkeys(names.RANDOMISED, FAMILIES[0])
_FAMILY_OF |= {names.META_ANALYSIS: names.SYSTEMATIC_REVIEW, names.CASE_SERIES: names.CASE_REPORT}
_FAMILY_OF[names.CONTROLLED_TRIAL] = names.NON_RANDOMISED


def family_of(design: str | None) -> str:
    """The one of `FAMILIES` to which a design belongs."""
    return _FAMILY_OF.get(design or "", OTHER)


class Evidence(NamedTuple):
    """An abstract's distinct words, and features of the whole."""

    words: list[str]
    shape: list[str]

    @property
    def word_weight(self) -> float:
        """What each word counts for, so that a long abstract is no surer than a short one."""
        return (len(self.words) + 30) ** -0.5

    def scores(self, model: Linear) -> numpy.ndarray:
        """Shape: (num_families + num_kinds,)."""
        return self.word_weight * model.score(self.words) + model.score(self.shape)


def evidence_of(prose: Prose, stated: str | None) -> Evidence:
    """The features of an abstract in which the rules found the design `stated`."""
    words = dict.fromkeys(chain.from_iterable(line.tokens for line in prose.lines))
    words.update(dict.fromkeys([f"T:{token}" for token in prose.title.tokens]))
    roles = [line.role[:4] for line in prose.sentences]
    shape = ["BIAS", f"STATED {stated}"]
    if any(roles):
        methods, results = min(roles.count("meth"), 3), min(roles.count("resu"), 3)
        shape += [f"METHODS {methods}", f"RESULTS {results}"]
        shape.append(f"BACKGROUND {4 * roles.count('back') // len(roles)}")
    return Evidence(list(words), shape)
