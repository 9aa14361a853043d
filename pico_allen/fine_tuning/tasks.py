"""What fine-tuning does differently for sentences and for phrases."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pico_allen.errors import InputError
from pico_allen.metrics.phrases import PhraseMetric
from pico_allen.record.annotations import labels_in
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase, gold_phrases
from pico_allen.text.scoring import Tally
from pico_allen.text.set_scoring import SetTally

Record = dict[str, Any]
_PHRASE_KEYS = ("phrases", "title_phrases")


class Task:
    """A kind of annotation. Gold is an `Abstract`, and a prediction a record of `predict`'s."""

    reader: str
    #: The metrics that choose the best epoch.
    headline: list[str]

    def labels_of(self, gold: Abstract) -> list[str]:
        """Every label, as often as it is used. It raises if the abstract is not annotated."""
        raise NotImplementedError

    def record_of(self, gold: Abstract, names: Mapping[str, str]) -> Record:
        """The text and gold annotation alone, with each label under its name in `names`."""
        raise NotImplementedError

    def renamed(self, predicted: Record, names: Mapping[str, str]) -> Record:
        """A prediction with other names for the labels in `names`."""
        raise NotImplementedError

    def meetings(self, gold: Abstract, predicted: Record) -> Iterator[tuple[str, str, int]]:
        """A gold label, a predicted one, and how much text has both."""
        raise NotImplementedError

    def scores(
        self, gold: Sequence[Abstract], predicted: Sequence[Record], labels: Sequence[str]
    ) -> dict[str, float]:
        """The scores to show."""
        raise NotImplementedError


def _text_of(gold: Abstract) -> Record:
    split = gold.to_record()
    record = {"id": gold.id, "title": gold.title, "abstract": gold.text}
    if gold.presplit or gold.labels is not None:
        record["sentences"] = split["sentences"]
        record["headings"] = split["headings"] if any(split["headings"]) else None
    return {key: value for key, value in record.items() if value or key == "abstract"}


class SentenceTask(Task):
    reader = "abstracts"

    def __init__(self, multi_label: bool) -> None:
        self.multi_label = multi_label
        self.headline = ["set_f1"] if multi_label else ["sentence_f1", "span_f1"]

    def labels_of(self, gold: Abstract) -> list[str]:
        if gold.labels is None:
            advice = "; for phrases, start from the model phrases" * ("phrases" in gold.record)
            raise InputError(f"has no sentence labels to learn from{advice}")
        return [label for labels in gold.labels for label in labels or ()]

    def record_of(self, gold: Abstract, names: Mapping[str, str]) -> Record:
        rows = (list(dict.fromkeys(map(names.get, each or ()))) for each in gold.labels or ())
        return _text_of(gold) | {"labels": [r[0] if len(r) == 1 else r or None for r in rows]}

    def renamed(self, predicted: Record, names: Mapping[str, str]) -> Record:
        def rename(labels: Any) -> Any:
            if isinstance(labels, list):
                return list(dict.fromkeys(map(rename, labels)))
            return names.get(labels, labels)

        if all(old == new for old, new in names.items()):
            return predicted
        kept = {k: v for k, v in predicted.items() if k not in ("probabilities", "segments")}
        return kept | {"labels": list(map(rename, predicted["labels"]))}

    def meetings(self, gold: Abstract, predicted: Record) -> Iterator[tuple[str, str, int]]:
        for right, guess in zip(gold.labels or (), predicted["labels"], strict=True):
            yield from ((one, other, 1) for one in right or () for other in labels_in(guess))

    def scores(
        self, gold: Sequence[Abstract], predicted: Sequence[Record], labels: Sequence[str]
    ) -> dict[str, float]:
        tally, sets = Tally(), SetTally()
        for abstract, record in zip(gold, predicted, strict=True):
            sets.add(record["labels"], abstract.labels or ())
            best = [next(iter(labels_in(each)), None) for each in record["labels"]]
            tally.add(best, abstract.labels or ())
        level = "set" if self.multi_label else "sentence"
        found = tally.metrics(labels) | sets.metrics(labels)
        used = [f"{level}_f1_{label}" for label in labels if sets.counts.gold[label]]
        return {name: found[name] for name in [*self.headline, f"{level}_macro_f1", *used]}


class PhraseTask(Task):
    reader = "phrases"
    headline = ["word_f1"]

    def labels_of(self, gold: Abstract) -> list[str]:
        return [phrase.label for phrase in _phrases(gold)]

    def record_of(self, gold: Abstract, names: Mapping[str, str]) -> Record:
        record: Record = _text_of(replace(gold, labels=None)) | {key: [] for key in _PHRASE_KEYS}
        for label, start, end, in_title in _phrases(gold):
            record[_PHRASE_KEYS[in_title]].append(
                {"label": names[label], "start": start, "end": end}
            )
        return record

    def renamed(self, predicted: Record, names: Mapping[str, str]) -> Record:
        return predicted | {
            key: [
                each | {"label": names.get(each["label"], each["label"])} for each in predicted[key]
            ]
            for key in _PHRASE_KEYS
        }

    def meetings(self, gold: Abstract, predicted: Record) -> Iterator[tuple[str, str, int]]:
        found = _predicted_phrases(predicted)
        for right in _phrases(gold):
            for guess in found:
                shared = min(right.end, guess.end) - max(right.start, guess.start)
                if shared > 0 and right.in_title == guess.in_title:
                    yield right.label, guess.label, shared

    def scores(
        self, gold: Sequence[Abstract], predicted: Sequence[Record], labels: Sequence[str]
    ) -> dict[str, float]:
        counts = Counter(label for abstract in gold for label in self.labels_of(abstract))
        used = [label for label in labels if counts[label]] or list(labels)
        metric = PhraseMetric(used)
        for abstract, record in zip(gold, predicted, strict=True):
            metric(abstract, _predicted_phrases(record), _phrases(abstract))
        found = metric.get_metric(reset=True)
        return {
            name: found[name]
            for name in ["word_f1", "phrase_f1", *(f"word_f1_{each}" for each in used)]
        }


def _phrases(gold: Abstract) -> list[Phrase]:
    found = gold_phrases(gold, None)
    if found is None:
        advice = "; for sentence labels, start from roles or pico" * (gold.labels is not None)
        raise InputError(f"has no phrases to learn from{advice}")
    return found


def _predicted_phrases(record: Record) -> list[Phrase]:
    return [
        Phrase(each["label"], each["start"], each["end"], key == "title_phrases")
        for key in _PHRASE_KEYS
        for each in record[key]
    ]
