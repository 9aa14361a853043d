"""Keeps a review's undecided studies in ranked order, reading each record only once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy

from pico_allen.extraction import with_facts
from pico_allen.record.document import Document
from pico_allen.record.screening import Decision
from pico_allen.review.features import Features, Profile, Vocabulary
from pico_allen.review.ranker import Ranker, is_wanted


class Queue:
    """The order for screening. `read` gives the documents of those studies that are still there."""

    def __init__(self, read: Callable[[Sequence[int]], Iterable[Document]]) -> None:
        self._read = read
        self._vocabulary = Vocabulary()
        self._revisions: Mapping[int, int] = {}
        self._profiles: dict[int, Profile] = {}
        self._features: Features | None = None
        self._ranker: tuple[str, Ranker] | None = None

    def undecided(
        self, revisions: Mapping[int, int], question: str, decisions: Mapping[int, Decision]
    ) -> Iterator[int]:
        """The studies of `revisions` that have no decision, the likeliest first."""
        if revisions != self._revisions:
            self._catch_up(revisions)
        if self._features is None:
            return iter(())
        if self._ranker is None or self._ranker[0] != question:
            self._ranker = question, Ranker(self._features, question)
        studies = list(self._profiles)
        known = {row: is_wanted(decisions[s]) for row, s in enumerate(studies) if s in decisions}
        order = numpy.argsort(-self._ranker[1].scores(known), kind="stable")
        return (studies[row] for row in order.tolist() if row not in known)

    def _catch_up(self, revisions: Mapping[int, int]) -> None:
        changed = [s for s, revision in revisions.items() if self._revisions.get(s) != revision]
        profiles = dict(self._profiles)
        for document in self._read(changed):
            # Stored facts are up to date, and checking that they are takes longer than the rest.
            document = with_facts(document) if document.facts is None else document
            profiles[document.study or 0] = self._vocabulary.profile(document)
        kept = {study: profiles[study] for study in revisions if study in profiles}
        self._features = Features(list(kept.values()), self._vocabulary) if kept else None
        self._revisions, self._profiles, self._ranker = revisions, kept, None
