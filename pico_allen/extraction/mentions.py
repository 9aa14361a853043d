"""The things that an abstract's phrases name, each with all its mentions."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from pico_allen.extraction.noun_phrases import finished, started
from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.sample_size import NUMBER_WORDS
from pico_allen.extraction.tidying import abbreviations, stems, tidy
from pico_allen.record.annotations import Mention
from pico_allen.record.facts import PHRASE_LABELS

# "(HR)" after "heart rate", and asides such as "(n = 35)" or "(group A)".
_ASIDE = re.compile(
    r" ?[(\[](?:[\w+/-]*[A-Z][\w+/-]*"
    r"|[^()\[\]]*(?:\b[nNpP] ?[=<>]|[gG]roup|[aA]rm\b)[^()\[\]]*)[)\]]"
)
_SHORT_FORM = re.compile(r" ?[(\[]([a-z]?[A-Z][\w+/-]{1,9})[)\];,]")
_LIST = re.compile(r"[(\[]?(?:[^;(\[]|\([^()]*\)|\[[^\[\]]*\])+?(?=;)")
#: Below this probability, a phrase needs more in its favour than having been marked once.
SURE = 0.6
#: An abstract has a few dozen phrases. Comparing each with each must not take minutes on a book.
_MOST_THINGS = 60


class Place(NamedTuple):
    """
    A stretch of a line, the phrase model's probability for it or 0, and how it was found.

    A ranked phrase's `way` is its kind of fact, and `vote` is its probability as that.
    """

    line: Line
    start: int
    end: int
    probability: float
    way: str = "marked"
    vote: float = 0.0

    @property
    def lower(self) -> str:
        return self.line.lower[self.start : self.end]

    def parts(self, separator: re.Pattern[str]) -> Iterator[Place]:
        """The tidied stretches between separators, which share its vote."""
        cuts = separator.finditer(self.line.lower, self.start, self.end)
        edges = [self.start, *(edge for each in cuts for edge in each.span()), self.end]
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            if span := tidy(self.line, first, last):
                yield self._replace(start=span[0], end=span[1], vote=2 * self.vote / len(edges))

    def meets(self, other: Place) -> bool:
        """Whether the two have a character in common."""
        return self.line is other.line and self.start < other.end and other.start < self.end


@dataclass(eq=False)
class Thing:
    """What some mentions name. Its `key` is their stems, with abbreviations spelled out."""

    key: tuple[str, ...]
    #: The place whose words are shown, which spells out any abbreviation.
    shown: Place
    places: list[Place] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.words = frozenset(self.key)

    @property
    def text(self) -> str:
        """The words for its cell."""
        return _shown(*self.shown[:3])

    def as_an_arm(self) -> tuple[str, Place]:
        """Its words and their place, with the abbreviation or the "group" that names the arm."""
        if self.key == ("control",):
            for place in self.places:
                if place.line.lower.startswith(" group", place.end):
                    return "control group", place._replace(end=place.end + len(" group"))
            return self.text, self.shown
        for place in (self.shown, *self.places):
            line, start, end, *_ = place
            # The abbreviation follows its long form, or closes the place.
            last = line.text.rfind("(", start, end) if line.text[end - 1] == ")" else end
            short = _SHORT_FORM.match(line.text, last) if last > start else None
            if short and (place is self.shown or stems(line.lower[start:last]) == self.key):
                end = short.end() if short[0][-1] in ")]" else end
                return f"{_shown(line, start, last)} ({short[1]})", place._replace(end=end)
        return self.text, self.shown

    def says_more_than(self, vague: Set[str]) -> bool:
        """Whether it has a word that is neither a number nor among the stems `vague`."""
        return any(not (x in vague or x in NUMBER_WORDS or x.isdigit()) for x in self.key)

    @property
    def probability(self) -> float:
        return max(place.probability for place in self.places)

    def votes(self, kind: str) -> float:
        """The probability that the phrase model ranks it with, as this kind of fact."""
        return sum([place.vote for place in self.places if place.way == kind])

    def repeats(self, other: Thing) -> bool:
        """Whether one has all the words of the other."""
        return self.words <= other.words or other.words <= self.words

    def overlap(self, other: Thing) -> float:
        """The share of the shorter one's words that the other has too."""
        return len(self.words & other.words) / min(len(self.words), len(other.words))


class Mentions:
    """Finds a document's phrases in its prose, and gathers those that name one thing."""

    def __init__(
        self,
        prose: Prose,
        mentions: Iterable[Mention],
        ranked: Iterable[Mention] | None = None,
        by_hand: bool = False,
    ) -> None:
        self._long_forms = {
            short: (stems(long), Place(line, start, end, 0.0, "spelled"))
            for short, (long, line, start, end) in abbreviations(prose.lines).items()
        }
        self._defined: dict[Line, list[tuple[int, int]]] = {}
        for _, (line, start, end, *_) in self._long_forms.values():
            self._defined.setdefault(line, []).append((start, end))
        self._by_hand = by_hand
        self._prose, self._starts = prose, [line.start for line in prose.sentences]
        self._places = self._placed(mentions)
        self._ranked = self._placed(ranked or ())
        #: Whether the phrase model ranks phrases as well as marking them.
        self.are_ranked = ranked is not None

    def _placed(self, mentions: Iterable[Mention]) -> dict[str, list[Place]]:
        places: dict[str, list[Place]] = {}
        for label, start, end, _, probability, where in mentions:
            line = self._prose.title
            if where != "title":
                if not self._starts:
                    continue
                line = self._prose.sentences[max(bisect_right(self._starts, start) - 1, 0)]
            place = Place(line, *line.own_span(start, end), probability)
            places.setdefault(label, []).append(place)
        return places

    @property
    def labels(self) -> list[str]:
        """The labels that have phrases."""
        return list(self._places)

    def places(self, label: str, lead: re.Pattern[str] | None = None) -> Iterator[Place]:
        """A label's phrases, tidied, and without what `lead` matches at their start."""
        return self._tidied(self._places.get(label, ()), lead)

    def ranked(self, kind: str, lead: re.Pattern[str] | None = None) -> Iterator[Place]:
        """Likewise, a kind's ranked phrases. Each is as probable as a marked one that it meets."""
        marked = self._places.get(PHRASE_LABELS[kind], ())
        for place in self._tidied(self._ranked.get(kind, ()), lead):
            met = [each.probability for each in marked if each.meets(place)]
            yield Place(*place[:3], max(met, default=0.0), kind, place.probability)

    def _tidied(self, places: Iterable[Place], lead: re.Pattern[str] | None) -> Iterator[Place]:
        for line, start, end, probability, _, _ in places:
            # A semicolon parts the items of a cell.
            listed = _LIST.match(line.lower, start, end)
            end = listed.end() if listed else end
            if start < end and not self._by_hand:
                start, end = started(line.lower, start, end), finished(line.lower, end)
                # Half of a name that the abstract abbreviates, such as "nervosa (AN)", is no name.
                for first, last in self._defined.get(line, ()):
                    start = first if first < start < last <= end else start
            span = tidy(line, start, end)
            while span and lead and (match := lead.match(line.lower, *span)) and match[0]:
                span = tidy(line, match.end(), span[1])
            if span:
                yield Place(line, *span, probability)

    def in_full(self, place: Place) -> Place:
        """Where the same words stand with their abbreviation spelled out, if they do anywhere."""
        for word in place.lower.split():
            if long := self._long_forms.get(" ".join(stems(word))):
                wanted = place.lower.replace(word, long[1].lower)
                for line in self._prose.lines:
                    if (start := line.lower.find(wanted)) >= 0:
                        return Place(line, start, start + len(wanted), place.probability, "spelled")
        return place

    def is_marked(self, kind: str, place: Place) -> bool:
        """Whether `place` starts in one of the phrases that this kind of fact is chosen from."""
        marked = self._places.get(PHRASE_LABELS.get(kind, ""), ())
        return any(x.line is place.line and x.start <= place.start < x.end for x in marked)

    def things(self, places: Iterable[Place]) -> list[Thing]:
        """The things that `places` name, in the order of their first mentions."""
        things: dict[tuple[str, ...], Thing] = {}
        for place in places:
            words, shown = stems(place.lower), place
            key = self.spelled_out(words)
            if key != words and (long := self._long_forms.get(" ".join(words))):
                shown = long[1]._replace(probability=place.probability)
            if key in things:
                thing = things[key]
                thing.places.append(place)
                if _looks(shown, key) > _looks(thing.shown, key):
                    thing.shown = shown
            elif key and len(things) < _MOST_THINGS:
                things[key] = Thing(key, shown, [place])
        return list(things.values())

    def spelled_out(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """Stems, with each abbreviation replaced by its long form, and no word twice."""
        if whole := self._long_forms.get(" ".join(words)):
            return whole[0]
        if self._long_forms.keys().isdisjoint(words):
            return words
        parts = (self._long_forms[w][0] if w in self._long_forms else (w,) for w in words)
        return tuple(dict.fromkeys(word for part in parts for word in part))


def _shown(line: Line, start: int, end: int) -> str:
    text = line.words(start, end)
    return _ASIDE.sub("", text) or text if "(" in text or "[" in text else text


def _looks(place: Place, key: tuple[str, ...]) -> tuple[bool, bool]:
    """Spelled out is best, and then a mention without the capital of a title or first word."""
    is_spelled = len(stems(place.lower)) >= len(key)
    return is_spelled, place.line.field != "title" and place.line.text[place.start].islower()
