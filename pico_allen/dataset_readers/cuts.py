"""Abstracts with parts missing, so that a model does not learn that every role is always there."""

import random
from itertools import groupby

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from pico_allen.text.abstract import Abstract

_LONGEST_EXCERPT = 4


class Cuts(FromParams):
    """
    The shares of training abstracts that lose some of their sentences.

    # Parameters

    closing_label : `str`
        The label of conclusions.
    ending : `float`, optional (default = `0.0`)
        These lose their conclusions.
    section : `float`, optional (default = `0.0`)
        These lose one run of sentences with the same label.
    excerpt : `float`, optional (default = `0.0`)
        These keep only one to four sentences, in their order.
    """

    def __init__(
        self, closing_label: str, ending: float = 0.0, section: float = 0.0, excerpt: float = 0.0
    ) -> None:
        shares = (ending, section, excerpt)
        if min(shares) < 0 or sum(shares) > 1:
            raise ConfigurationError("cuts needs shares of 0 or more, and at most 1 in all")
        self._closing = (closing_label,)
        self._shares = (*shares, 1 - sum(shares))

    def __call__(self, abstract: Abstract, chance: random.Random) -> Abstract:
        labels, kept = abstract.labels, abstract.content_indices()
        if labels is None:
            return abstract
        (kind,) = chance.choices(("ending", "section", "excerpt", "whole"), self._shares)
        if kind == "ending":
            last = next((index for index in kept if labels[index] == self._closing), len(labels))
            kept = [index for index in kept if index < last]
        elif kind == "section":
            lost = chance.choice([set(run) for _, run in groupby(kept, labels.__getitem__)])
            kept = [index for index in kept if index not in lost]
        elif kind == "excerpt":
            size = min(len(kept), chance.randint(1, _LONGEST_EXCERPT))
            kept = sorted(chance.sample(kept, size))
        if kind == "whole" or not kept:
            return abstract
        return abstract.keeping(kept)
