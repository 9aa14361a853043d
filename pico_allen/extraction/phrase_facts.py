"""The population, intervention, comparator and outcomes: a few whole phrases each, best first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pico_allen.extraction import treatments
from pico_allen.extraction.arms import Arm
from pico_allen.extraction.mentions import Mentions, Thing
from pico_allen.extraction.outcomes import outcomes
from pico_allen.extraction.population import populations
from pico_allen.extraction.prose import Prose
from pico_allen.extraction.sides import sides
from pico_allen.record.annotations import RANKED, Phrases
from pico_allen.record.facts import (
    COMPARATOR,
    INTERVENTION,
    OUTCOME,
    PHRASE,
    POPULATION,
    Fact,
    Origin,
)
from pico_allen.record.schemes import PHRASES

#: The most phrases in a cell.
MOST = {POPULATION: 2, INTERVENTION: 3, COMPARATOR: 2, OUTCOME: 4}


#: The largest share of its words that a phrase may have in common with an earlier one in its cell.
_MOST_OVERLAP = {POPULATION: 0.4, INTERVENTION: 0.4, COMPARATOR: 0.4, OUTCOME: 0.75}
_NO_REPEATS = 0.99


class PhraseCells:
    """Chooses among a document's phrases. What a person marked is all kept, except for repeats."""

    def __init__(self, prose: Prose, phrases: Phrases) -> None:
        self._prose, self._by_hand = prose, phrases.origin == "user"
        ranked = None if self._by_hand else phrases.ranked
        self._mentions = Mentions(prose, phrases.mentions, ranked, self._by_hand)

    def population(self, size: Fact | None) -> Iterator[Fact]:
        """Who was studied, given the sample size."""
        if self._by_hand:
            return self._facts(POPULATION, self._all("P"))
        return self._facts(POPULATION, populations(self._prose, self._mentions, size))

    def outcomes(self, primary: str) -> Iterator[Fact]:
        """What was measured, given the words of the primary outcome."""
        if self._by_hand:
            return self._facts(OUTCOME, self._all("O"))
        return self._facts(OUTCOME, outcomes(self._prose, self._mentions, primary))

    def treatments(
        self, arms: Sequence[Arm], is_trial: bool, is_given: bool, treats: bool = False
    ) -> Iterator[Fact]:
        """
        The interventions and comparators. `is_given` says whether the design allows any, and
        `treats` whether it implies one.
        """
        if self._by_hand:
            things = self._all("I")
        else:
            things = treatments.candidates(self._prose, self._mentions, arms) if is_given else []
        given, controls = sides(things, self._prose, arms, is_trial, treats)
        if self._by_hand:
            given |= {x: x.probability for x in things if x not in given and x not in controls}
        yield from self._facts(INTERVENTION, given, given)
        yield from self._facts(COMPARATOR, controls, controls)

    def others(self) -> Iterator[Fact]:
        """The phrases of a user's model whose labels are not ours, each label in its own column."""
        for label in self._mentions.labels:
            if PHRASES.get(label) is None:
                yield from self._facts(PHRASE, self._all(label), column=f"{label} phrases")

    def _all(self, label: str) -> list[Thing]:
        """Those that no longer one repeats, the most probable first."""
        things = self._mentions.things(self._mentions.places(label))
        kept = (thing for thing in things if not any(thing.words < x.words for x in things))
        return sorted(kept, key=lambda thing: -thing.probability)

    def _facts(
        self,
        kind: str,
        ranked: Iterable[Thing],
        arm_chances: dict[Thing, float] | None = None,
        **details: str,
    ) -> Iterator[Fact]:
        most, most_overlap = MOST.get(kind), _MOST_OVERLAP.get(kind, _NO_REPEATS)
        if self._by_hand:
            details["from"], most, most_overlap = "phrases", None, _NO_REPEATS
        chosen: list[Thing] = []
        for thing in ranked:
            if len(chosen) == most:
                break
            if all(thing.overlap(other) <= most_overlap for other in chosen):
                chosen.append(thing)
                text, place = thing.as_an_arm() if arm_chances else (thing.text, thing.shown)
                chance = round(arm_chances[thing] if arm_chances else thing.probability, 3)
                # Only words that the model itself marked are its work.
                origin: Origin = "model" if place.way == "marked" or place.vote else "rule"
                origin = "user" if self._by_hand else origin
                # A model's fact that lies in no phrase would be taken for that of a deleted one.
                is_apart = (
                    origin == "model"
                    and kind != PHRASE
                    and not self._mentions.is_marked(kind, place)
                )
                source = {"from": RANKED if place.vote else "phrases"} if is_apart else {}
                yield place.line.fact(kind, text, place[1:3], origin, chance, **details, **source)
