"""One scheme's sentence labels or phrases, with who made them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, NamedTuple

from pico_allen.record.facts import Origin
from pico_allen.text.segments import segments_of

#: The keys that hold each annotation in the JSON contract. The first also names the annotation.
ANNOTATION_KEYS = {
    "labels": ("labels", "probabilities", "segments"),
    "pico_labels": ("pico_labels", "pico_probabilities", "pico_segments"),
    "phrases": ("phrases", "title_phrases"),
}
#: Holds `Phrases.ranked`. A record has this key only if its model ranks phrases.
RANKED = "ranked_phrases"


class ModelId(NamedTuple):
    """A model's name and the SHA-256 of its archive."""

    name: str
    checksum: str


class Segment(NamedTuple):
    """A run of sentences with one label; `last` is inclusive."""

    label: str
    first: int
    last: int
    probability: float


class Mention(NamedTuple):
    """A labelled phrase, in the `"title"` or the `"abstract"`."""

    label: str
    start: int
    end: int
    text: str
    probability: float
    field: str


_MENTION_VALUES = itemgetter(*Mention._fields)


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """Labels or phrases. `model` made them or, if a person has corrected them, their draft."""

    origin: Origin = "model"
    model: ModelId | None = None

    def by_model(self, model: ModelId | None = None) -> Annotation:
        """The same annotation, as the work of `model`."""
        return replace(self, origin="model", model=model)

    def to_json(self) -> tuple[Any, ...]:
        """The values of its `ANNOTATION_KEYS`."""
        raise NotImplementedError


@dataclass(frozen=True)
class SentenceLabels(Annotation):
    """For each sentence a label, a list of them or `None`, and the model's probabilities."""

    labels: list[Any]
    probabilities: list[dict[str, float] | None]
    segments: list[Segment]

    @property
    def every(self) -> list[list[str]]:
        """Each sentence's labels, as a list."""
        return [labels_in(row) for row in self.labels]

    @property
    def best(self) -> list[str | None]:
        """Each sentence's first label."""
        return [row[0] if row else None for row in self.every]

    @property
    def label_names(self) -> list[str]:
        """The labels that the model chose among."""
        return list(next(filter(None, self.probabilities), ()))

    @property
    def is_edited(self) -> bool:
        """Whether the labels have left the model's segments behind."""
        return segments_of(self.labels) != [segment[:3] for segment in self.segments]

    def fits(self, other: SentenceLabels) -> bool:
        """Whether these labels could stand in for `other`, being of its label set."""
        used = self.label_names or [label for row in self.every for label in row]
        return not other.label_names or set(used) <= set(other.label_names)

    def to_json(self) -> tuple[Any, ...]:
        return self.labels, self.probabilities, [segment._asdict() for segment in self.segments]


@dataclass(frozen=True)
class Phrases(Annotation):
    """
    The phrases of the title and then those of the abstract.

    `ranked` has the model's best guesses at such things as the comparator, if it makes any. Their
    labels are kinds of fact, and the probabilities of each kind add up to 1 at most.
    """

    mentions: list[Mention]
    ranked: list[Mention] | None = None

    def within(self, field: str) -> list[Mention]:
        """Those of the `"title"`, or of the `"abstract"`."""
        return [mention for mention in self.mentions if mention.field == field]

    @property
    def places(self) -> set[tuple[str, int, int, str]]:
        """What is marked, whatever its probability."""
        return {(each.field, each.start, each.end, each.label) for each in self.mentions}

    def to_json(self) -> tuple[Any, ...]:
        return tuple(
            [
                {"label": label, "start": start, "end": end, "text": text, "probability": chance}
                for label, start, end, text, chance, _ in self.within(field)
            ]
            for field in ("abstract", "title")
        )


def is_span(span: Any, text: str) -> bool:
    """Whether `span` is a start and an end within `text`."""
    if not (isinstance(span, (list, tuple)) and len(span) == 2):
        return False
    start, end = span
    return isinstance(start, int) and isinstance(end, int) and 0 <= start <= end <= len(text)


def are_labels(rows: Any, count: int) -> bool:
    """Whether `rows` has null, a text or a list of texts for each of `count` sentences."""
    return _has_length(rows, count) and all(
        row is None or type(row) is str or all(isinstance(label, str) for label in labels_in(row))
        for row in rows
    )


def are_probabilities(rows: Any, count: int) -> bool:
    """Whether `rows` has null, or a number for each label, for each of `count` sentences."""
    return _has_length(rows, count) and all(
        row is None or (isinstance(row, dict) and {*map(type, row.values())} <= {int, float})
        for row in rows
    )


def read_segments(items: Any) -> list[Segment]:
    """The segments in JSON, or none if it holds something else."""
    try:
        return [Segment(s["label"], s["first"], s["last"], s.get("probability")) for s in items]
    except (KeyError, TypeError):
        return []


def read_mentions(items: Any, field: str, text: str) -> list[Mention] | None:
    """The phrases of `text` in JSON, or `None` if it holds something else. Their spans decide."""
    if not isinstance(items, list | tuple):
        return None
    mentions = []
    for item in items:
        if not (isinstance(item, dict) and isinstance(item.get("label"), str)):
            return None
        # A table with gaps in it saves whole numbers as 5.0.
        start, end = _whole(item.get("start")), _whole(item.get("end"))
        if not is_span((start, end), text):
            return None
        probability = item.get("probability")
        probability = probability if isinstance(probability, int | float) else 1.0
        mentions.append(Mention(item["label"], start, end, text[start:end], probability, field))
    return mentions


def read_ranked(items: Any, texts: Mapping[str, str]) -> list[Mention] | None:
    """
    The ranked phrases in JSON, or `None` if it holds something else. `texts` has each field's
    text. A phrase whose words are no longer at its place is left out.
    """
    if not isinstance(items, list | tuple):
        return None
    try:
        given = [Mention._make(_MENTION_VALUES(item)) for item in items]
    except (KeyError, TypeError):
        return None
    return [
        each
        for each in given
        if isinstance(each.label, str)
        and isinstance(each.probability, int | float)
        and is_span(span := each[1:3], text := texts.get(str(each.field), ""))
        and text[slice(*span)] == each.text
    ]


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _has_length(rows: Any, count: int) -> bool:
    return isinstance(rows, list | tuple) and len(rows) == count


def labels_in(value: Any) -> list[Any]:
    """A sentence's labels, whether it has none, one or a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
