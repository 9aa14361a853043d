"""Read gold labels and predictions, and pair them abstract by abstract."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pico_allen.errors import InputError
from pico_allen.files import PathLike
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.formats.readers.jsonl import parse_object
from pico_allen.record.terminal import warn
from pico_allen.streams import display_name, open_text
from pico_allen.text.abstract import Abstract
from pico_allen.text.label_spelling import respeller
from pico_allen.text.scoring import Gold, Tally

_ID_KEYS = ("id", "pmid", "abstract_id")
_NUMBERS = re.compile(r"[\d@]+")
_NOT_WORDS = re.compile(r"[^\w@]+")


def _name(identifier: str | None, text: str) -> str:
    opening = " ".join(text[:200].split()[:8])
    return " ".join(filter(None, ["abstract", identifier, opening and f'("{opening} ...")']))


@dataclass
class GoldAbstract:
    """An abstract with its labels, and where it was read."""

    abstract: Abstract
    labels: Gold
    file: str
    place: str

    @property
    def sentences(self) -> list[str]:
        return [self.abstract.text[part.start : part.end] for part in self.abstract.sentences]

    def __str__(self) -> str:
        return f"{_name(self.abstract.id, self.abstract.text)} of {self.file}, {self.place}"


@dataclass
class Prediction:
    """One line of predictions. `confidences` has the probability of each label chosen, if given."""

    id: str | None
    text: str | None
    sentences: list[str] | None
    labels: list[str | None]
    confidences: list[float | None]
    place: str
    #: All of each sentence's labels, where a system gives several. `labels` has the first.
    label_sets: list[list[str]] | None = None

    def __str__(self) -> str:
        return _name(self.id, self.text or "")


def read_gold(path: PathLike) -> list[GoldAbstract]:
    """A corpus in any format that we read, in which every abstract has labels."""
    file, gold = display_name(path), []
    for abstract, place in read_corpus(path):
        if abstract.labels is None:
            raise InputError(f"{_name(abstract.id, abstract.text)} has no 'labels'", file, place)
        gold.append(GoldAbstract(abstract, abstract.labels, file, place))
    if not any(any(entry.labels) for entry in gold):
        raise InputError("no sentence has a label to score against", file)
    return gold


def label_set(gold: Sequence[GoldAbstract]) -> list[str]:
    """The labels that occur, sorted."""
    return sorted({label for entry in gold for labels in entry.labels for label in labels or ()})


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _confidences(probabilities: Any, labels: list[str | None]) -> list[float | None]:
    if probabilities is None:
        return [None] * len(labels)
    if not _is_list_of(probabilities, dict | None) or len(probabilities) != len(labels):
        raise InputError("'probabilities' must list an object of label: probability for each label")
    confidences: list[float | None] = []
    for number, (scores, label) in enumerate(zip(probabilities, labels, strict=True), 1):
        if not scores or label is None:
            confidences.append(None)
            continue
        value = scores.get(label)
        if type(value) not in (int, float) or not 0 <= value <= 1.001:
            raise InputError(f"sentence {number} needs a probability from 0 to 1 for '{label}'")
        confidences.append(min(float(value), 1.0))
    return confidences


def _label_sets(labels: Any) -> list[list[str]]:
    if isinstance(labels, list):
        sets = [e if isinstance(e, list) else [] if e is None else [e] for e in labels]
        if all(type(label) in (int, str) for each in sets for label in each):
            return [list(map(str, each)) for each in sets]
    raise InputError("needs 'labels': a list with one label, or null, for each sentence")


def _prediction(record: dict[str, Any], place: str) -> Prediction:
    sets, sentences = _label_sets(record.get("labels")), record.get("sentences")
    labels = [each[0] if each else None for each in sets]
    if sentences is not None and not _is_list_of(sentences, str):
        raise InputError("'sentences' must be a list of strings")
    if sentences is not None and len(sentences) != len(labels):
        name = _name(_identifier(record), " ".join(sentences))
        raise InputError(f"{name} has {len(sentences)} sentences but {len(labels)} labels")
    text = " ".join(sentences) if sentences else record.get("abstract") or record.get("text")
    confidences = _confidences(record.get("probabilities"), labels)
    text = text if isinstance(text, str) else None
    return Prediction(_identifier(record), text, sentences, labels, confidences, place, sets)


def _identifier(record: dict[str, Any]) -> str | None:
    given = (str(record[key]).strip() for key in _ID_KEYS if record.get(key) is not None)
    return next(filter(None, given), None)


def _read_predictions(path: PathLike) -> Iterator[Prediction]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    yield _prediction(parse_object(line), f"line {number}")
                except InputError as error:
                    raise error.at(display_name(path), f"line {number}") from None


def _same_text(first: str, second: str) -> bool:
    """Equal but for case, spacing and punctuation, and for numbers if either writes them as @."""
    if first == second:
        return True
    first, second = (_NOT_WORDS.sub("", text.casefold()) for text in (first, second))
    if "@" in first or "@" in second:
        first, second = _NUMBERS.sub("@", first), _NUMBERS.sub("@", second)
    return first == second


def _mismatch(gold: GoldAbstract, prediction: Prediction) -> str | None:
    abstract = gold.abstract
    if prediction.text is not None:
        if not _same_text(abstract.text, prediction.text) and not any(
            _same_text(" ".join(parts), prediction.text)
            for parts in (gold.sentences, abstract.bodies())
        ):
            return "the text differs"
    elif prediction.id and abstract.id and prediction.id != abstract.id:
        return "the id differs"
    if len(prediction.labels) != len(gold.labels):
        return f"it has {len(prediction.labels)} labels for {len(gold.labels)} gold sentences"
    if prediction.sentences is not None and prediction.sentences != gold.sentences:
        pairs = zip(abstract.sentences, prediction.sentences, strict=True)
        for number, (sentence, text) in enumerate(pairs, 1):
            starts = (sentence.start, sentence.body_start)
            if not any(_same_text(abstract.text[start : sentence.end], text) for start in starts):
                return f"sentence {number} is split differently"
    return None


def _are_keys(identifiers: Sequence[str | None]) -> bool:
    return None not in identifiers and len(set(identifiers)) == len(identifiers)


def _order_by_id(gold: Sequence[GoldAbstract], found: list[Prediction]) -> list[Prediction]:
    by_id = {prediction.id: prediction for prediction in found}
    missing = [entry for entry in gold if entry.abstract.id not in by_id]
    if missing:
        more = f", nor for {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"no prediction for {missing[0]}{more}")
    ordered = [by_id.pop(entry.abstract.id) for entry in gold]
    return ordered + list(by_id.values())


def _spell_as_gold(found: Sequence[Prediction], known: set[str]) -> None:
    """A model's METHODS is a spreadsheet's "Methods"."""
    respell = respeller(known)
    for prediction in found:
        prediction.labels = [label and respell(label) for label in prediction.labels]
        prediction.label_sets = [list(map(respell, each)) for each in prediction.label_sets or ()]


def read_predictions(path: PathLike, gold: Sequence[GoldAbstract]) -> list[Prediction]:
    """
    The prediction for each abstract of `gold`, in its order. They pair by id where both sides
    have ids that never repeat, and otherwise by position. Any text given must agree either way.
    """
    file = display_name(path)
    found = list(_read_predictions(path))
    by_id = _are_keys([entry.abstract.id for entry in gold]) and _are_keys([p.id for p in found])
    if by_id:
        try:
            found = _order_by_id(gold, found)
        except InputError as error:
            raise error.at(file) from None
    how = "" if by_id else " (paired by position, since ids repeat or are absent)"
    for entry, prediction in zip(gold, found, strict=False):
        if fault := _mismatch(entry, prediction):
            cause = f"{prediction} does not match {entry}: {fault}{how}"
            raise InputError(cause, file, prediction.place)
    if len(found) < len(gold):
        raise InputError(f"no prediction for {gold[len(found)]}{how}", file)
    if len(found) > len(gold):
        extra = found[len(gold)]
        raise InputError(f"{extra} has no partner in {gold[0].file}{how}", file, extra.place)
    if not by_id and any(p.text is None and p.labels and not p.id for p in found):
        warn(f"{file}: with neither ids nor text, only sentence counts confirm the pairing")
    known = set(label_set(gold))
    _spell_as_gold(found, known)
    if unknown := {label for p in found for label in p.labels if label is not None} - known:
        warn(f"{file}: predicted labels that gold never uses: {', '.join(sorted(unknown)[:20])}")
    return found


def tally_of(gold: Sequence[GoldAbstract], predictions: Sequence[Prediction]) -> Tally:
    tally = Tally()
    for entry, prediction in zip(gold, predictions, strict=True):
        tally.add(prediction.labels, entry.labels)
    return tally
