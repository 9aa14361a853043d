"""The Relevance column: where each record comes in the order for screening."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator

import numpy

from pico_allen.errors import InputError
from pico_allen.record.document import Document
from pico_allen.record.facts import Fact
from pico_allen.review.features import Features, Profile, Vocabulary
from pico_allen.review.ranker import Ranker, is_wanted

RELEVANCE = "relevance"


def check_question(question: str) -> None:
    """Raise `InputError` unless there is something in `question` to rank by."""
    if not Vocabulary().numbers(question):
        raise InputError("--question has no word to rank by; say what the review is about")


def with_relevance(documents: Iterable[Document], question: str) -> Iterator[Document]:
    """
    The documents in their own order, each with the percentage of them that rank no higher. Any
    decisions that they carry count too. They wait in a temporary file until all have been seen.
    """
    vocabulary = Vocabulary()
    profiles: list[Profile] = []
    decisions = {}
    with tempfile.TemporaryFile() as spool:
        for row, document in enumerate(documents):
            profiles.append(vocabulary.profile(document))
            if document.decision and document.decision.decision:
                decisions[row] = is_wanted(document.decision)
            pickle.dump(document, spool)
        if not profiles:
            return
        scores = Ranker(Features(profiles, vocabulary), question).scores(decisions)
        spool.seek(0)
        for place in numpy.searchsorted(numpy.sort(scores), scores, side="right").tolist():
            document = pickle.load(spool)
            # An earlier question's figure goes, even if somebody has edited it.
            facts = [fact for fact in document.facts or () if fact.kind != RELEVANCE]
            document.facts = [Fact(RELEVANCE, -(-100 * place // len(scores)), "model"), *facts]
            yield document
