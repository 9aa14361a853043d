"""Train the choice of the intervention and the comparator on Evidence Inference's prompts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy

from pico_allen.dataset_readers.answers import agreement
from pico_allen.extraction.comparison import features_of
from pico_allen.extraction.linear import Linear
from pico_allen.extraction.mentions import Mentions
from pico_allen.extraction.prose import Prose
from pico_allen.extraction.size_facts import sizes
from pico_allen.extraction.treatments import candidates
from pico_allen.fact_training.examples import Example
from pico_allen.fact_training.fitting import Choice, common_features, fit_choices

DECAY = 10.0


def _choices(examples: Sequence[Example]) -> Iterator[tuple[Choice, Choice]]:
    for example in examples:
        prose, phrases = Prose.of(example.document), example.document.phrases
        _, arms = sizes(prose)
        things = candidates(prose, Mentions(prose, phrases.mentions if phrases else ()), arms)
        options = features_of(things, prose, arms)
        given, controls = (
            Choice(options, [agreement(thing.as_an_arm()[0], answers) >= 0.5 for thing in things])
            for answers in (example.interventions, example.comparators)
        )
        yield given, controls


def train(examples: Sequence[Example]) -> Linear:
    """A model with two outputs: a thing's score as the intervention, and as the comparator."""
    pairs = list(_choices(examples))
    features = common_features(([x for each in a.options for x in each] for a, _ in pairs), 4)
    columns = [
        fit_choices([choice for choice in choices if any(choice.right)], features, DECAY)
        for choices in zip(*pairs, strict=True)
    ]
    return Linear(features, ["intervention", "comparator"], numpy.stack(columns, axis=1))
