"""How annotations lie in a record's JSON. Only `Document` uses this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pico_allen.record.annotations import (
    ANNOTATION_KEYS,
    RANKED,
    Annotation,
    Mention,
    ModelId,
    Phrases,
    Segment,
    SentenceLabels,
    are_labels,
    are_probabilities,
    read_mentions,
    read_ranked,
    read_segments,
)
from pico_allen.record.facts import PHRASE_LABELS, Fact
from pico_allen.record.schemes import SCHEMES
from pico_allen.record.source import as_text
from pico_allen.text.segments import segments_of

Json = dict[str, Any]

#: Says who made an annotation, wherever `models` alone would not.
ORIGINS = "label_origins"

_PHRASE_FIELDS = {"phrases": "abstract", "title_phrases": "title"}
_BUNDLED = {scheme.key: scheme.name for scheme in SCHEMES}


def read_annotations(record: Json, count: int, facts: Iterable[Fact]) -> tuple[Json, list[str]]:
    """
    The annotations of a record with `count` sentences, and its keys that should hold one but
    hold something else, as a user's own JSON may.
    """
    found: dict[str, Annotation] = {}
    sound = set()
    for slot in ("labels", "pico_labels"):
        _, chances_key, segments_key = ANNOTATION_KEYS[slot]
        chances: list[Any] = [None] * count
        if are_probabilities(record.get(chances_key), count):
            chances = record[chances_key]
            sound.add(chances_key)
        if are_labels(record.get(slot), count):
            labels = SentenceLabels(record[slot], chances, read_segments(record.get(segments_key)))
            found[slot] = _with_maker(labels, slot, record, labels.is_edited)
            sound.add(slot)
        sound.add(segments_key)
    mentions = []
    texts = {field: as_text(record.get(field)) for field in _PHRASE_FIELDS.values()}
    for key, field in reversed(_PHRASE_FIELDS.items()):
        read = read_mentions(record.get(key), field, texts[field])
        if read is not None:
            mentions += read
            sound.add(key)
    if keys := sound.intersection(_PHRASE_FIELDS):
        phrases = Phrases(mentions, read_ranked(record.get(RANKED), texts))
        edited = _phrases_are_edited(phrases, record, keys, facts)
        found["phrases"] = _with_maker(phrases, "phrases", record, edited)
    every_key = (key for keys in ANNOTATION_KEYS.values() for key in keys)
    return found, [key for key in every_key if key in record and key not in sound]


def _phrases_are_edited(
    phrases: Phrases, record: Json, keys: set[str], facts: Iterable[Fact]
) -> bool:
    """A model gives each phrase its text and a probability, and its facts point at its phrases."""
    for key in keys:
        pairs = zip(record[key], phrases.within(_PHRASE_FIELDS[key]), strict=True)
        if any("probability" not in item or item.get("text") != each.text for item, each in pairs):
            return True
    return not all(
        any(_points_into(fact, mention) for mention in phrases.mentions)
        for fact in facts
        if fact.origin == "model" and fact.kind in PHRASE_LABELS and "from" not in fact.details
    )


def _points_into(fact: Fact, mention: Mention) -> bool:
    """A fact may lack its phrase's "the", or have the bracket that its phrase left open."""
    return (
        (fact.field, PHRASE_LABELS[fact.kind]) == (mention.field, mention.label)
        and isinstance(fact.start, int)
        and mention.start <= fact.start < mention.end
    )


def models_of(record: Json) -> dict[str, str]:
    """The name and checksum of each model that labelled the record."""
    models = record.get("models")
    return models if isinstance(models, dict) else {}


def _usual_maker(slot: str, models: Mapping[str, str]) -> str:
    """The model that a reader takes to have made an annotation, unless `ORIGINS` says otherwise."""
    if len(models) == 1:
        return next(iter(models))
    return _BUNDLED[slot] if _BUNDLED[slot] in models else "model"


def _with_maker(annotation: Annotation, slot: str, record: Json, edited: bool) -> Annotation:
    models, origins = models_of(record), record.get(ORIGINS)
    stated = str(origins.get(slot, "")) if isinstance(origins, dict) else ""
    name = stated if stated not in ("", "user") else _usual_maker(slot, models)
    return replace(
        annotation,
        origin="user" if edited or stated == "user" else "model",
        model=ModelId(name, str(models[name])) if name in models else None,
    )


def write_annotation(record: Json, slot: str, annotation: Annotation) -> None:
    """Put an annotation under its keys."""
    record.update(zip(ANNOTATION_KEYS[slot], annotation.to_json(), strict=True))
    if isinstance(annotation, Phrases):
        _write_ranked(record, annotation.ranked)


def _write_ranked(record: Json, ranked: list[Mention] | None) -> None:
    if RANKED in record:
        earlier = record.pop(RANKED)
        if read_ranked(earlier, {}) is None:
            record[f"input {RANKED}"] = earlier
    if ranked is not None:
        record[RANKED] = [each._asdict() for each in ranked]


def keep_as_gold(record: Json, slot: str) -> None:
    """Copy what a person labelled to the `gold_` keys, which no model writes."""
    for key in _PHRASE_FIELDS if slot == "phrases" else [slot]:
        if key in record:
            record[f"gold_{key}"] = record[key]


def replace_annotation(
    record: Json, slot: str, old: Annotation | None, new: Annotation | None, *, alone: bool
) -> Annotation | None:
    """Settle one annotation as `Document.relabel` describes, and return what is there now."""
    if old is not None and new is not None and not alone and _edited_since(old, new):
        old = replace(old, origin="user")
    if old is not None and old.origin == "user":
        if new is None:
            return old
        if isinstance(old, SentenceLabels) and isinstance(new, SentenceLabels):
            keep_as_gold(record, slot)
            if not alone and old.fits(new):
                runs = [Segment(*run, 1.0) for run in segments_of(old.best)]
                new = replace(new, labels=old.labels, segments=runs, origin="user")
        elif alone:
            keep_as_gold(record, slot)
        else:
            return replace(old, model=new.model)
    if new is not None:
        write_annotation(record, slot, new)
    elif old is not None and not alone:
        for key in ANNOTATION_KEYS[slot]:
            record.pop(key, None)
        if isinstance(old, Phrases):
            _write_ranked(record, None)
    return old if new is None and alone else new


def _edited_since(old: Annotation, new: Annotation) -> bool:
    """A deleted phrase may leave no trace, but the model that made the list would make it again."""
    if not (isinstance(old, Phrases) and isinstance(new, Phrases)):
        return False
    return old.model is not None and old.model == new.model and old.places != new.places


def write_makers(
    record: Json, annotations: Mapping[str, Annotation], models: Iterable[ModelId] | None
) -> None:
    """Write `models`, unless they are `None`, and `ORIGINS` wherever it is needed."""
    names: dict[ModelId | None, str] = {}
    if models is None:
        names = {ModelId(name, str(digest)): name for name, digest in models_of(record).items()}
    for model in dict.fromkeys(models or ()):
        # Most archives are called model.tar.gz.
        names[model] = model.name + f" {model.checksum[:8]}" * (model.name in names.values())
    if models is not None:
        record["models"] = {name: model.checksum for model, name in names.items() if model}
    makers = {
        slot: "user" if annotation.origin == "user" else names.get(annotation.model, "model")
        for slot, annotation in annotations.items()
    }
    named = models_of(record)
    record[ORIGINS] = {k: maker for k, maker in makers.items() if maker != _usual_maker(k, named)}
    if not record[ORIGINS]:
        del record[ORIGINS]
