"""Label a stream of records in batches, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol

from pico_allen.errors import InputError
from pico_allen.formats.labelled import ADDED_KEYS, source_of
from pico_allen.formats.language import looks_english
from pico_allen.labelling.counts import Counts
from pico_allen.text.abstract import Abstract
from pico_allen.text.labels import segments_of

BATCH_SIZE = 256

Outcome = dict[str, Any] | InputError
OnProblem = Callable[[InputError], None]


class Labels(Protocol):
    """What the job needs of a `pico_allen.predictors.labeller.Labeller`."""

    def label(self, abstracts: Sequence[Abstract]) -> list[dict[str, Any]]: ...


class PlacedRecord(dict[str, Any]):
    """A record whose `source` does not say where we read it, as it came with one of its own."""

    file: str
    place: str


def label_records(
    records: Iterable[dict[str, Any]],
    labeller: Labels,
    *,
    counts: Counts | None = None,
    on_problem: OnProblem | None = None,
) -> Iterator[dict[str, Any]]:
    """
    Yield each record labelled, in order, holding only one batch at a time.

    Text that does not look English is labelled all the same, and gets `"not_english": true`.

    # Parameters

    records : `Iterable[dict]`
        Records as `pico_allen.read` gives them. Our own output is labelled afresh.
    labeller : `Labeller`
        The models.
    counts : `Counts`, optional
        Updated as the records go by. A record with `duplicate_of` counts as a duplicate.
    on_problem : `Callable[[InputError], None]`, optional
        Told of each invalid record, with its file and line; the record is skipped. By default
        the error is raised.
    """
    outcomes = (label_batch(labeller, batch) for batch in batches(records))
    return tally(outcomes, Counts() if counts is None else counts, on_problem)


def batches(records: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Cut records into batches, which are the same however many processes label them."""
    remaining = iter(records)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


def label_batch(labeller: Labels, records: list[dict[str, Any]]) -> list[Outcome]:
    """For each record, the labelled record or what is wrong with it."""
    outcomes: dict[int, Outcome] = {}
    abstracts: dict[int, Abstract] = {}
    for index, record in enumerate(records):
        try:
            abstracts[index] = _abstract_of(dict(record) if isinstance(record, dict) else record)
        except InputError as error:
            outcomes[index] = error
    outcomes.update(zip(abstracts, _label(labeller, list(abstracts.values())), strict=True))
    for index, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            outcomes[index] = _placed(outcome, records[index])
        elif (text := abstracts[index].text or abstracts[index].title) and not looks_english(text):
            outcome["not_english"] = True
    return [outcomes[index] for index in range(len(records))]


def tally(
    outcomes: Iterable[list[Outcome]], counts: Counts, on_problem: OnProblem | None
) -> Iterator[dict[str, Any]]:
    """Count the outcomes of `label_batch`, report the problems and yield the records."""
    for batch in outcomes:
        for outcome in batch:
            if isinstance(outcome, InputError):
                if on_problem is None:
                    raise outcome
                counts.skipped += 1
                on_problem(outcome)
                continue
            has_abstract = any(sentence.strip() for sentence in outcome["sentences"])
            counts.read += 1
            counts.labelled += has_abstract
            counts.without_abstract += not has_abstract
            counts.duplicate += isinstance(outcome.get("duplicate_of"), dict)
            counts.not_english += outcome.get("not_english") is True
            yield outcome


def _label(labeller: Labels, abstracts: list[Abstract]) -> list[Outcome]:
    """Label abstracts together; if a model refuses one, find which by halving."""
    try:
        return list(labeller.label(abstracts)) if abstracts else []
    except InputError as error:
        if len(abstracts) == 1:
            return [error]
    middle = len(abstracts) // 2
    return _label(labeller, abstracts[:middle]) + _label(labeller, abstracts[middle:])


def is_our_output(record: Any) -> bool:
    """Whether a record has been labelled before."""
    return isinstance(record, Mapping) and "offsets" in record and "models" in record


def _abstract_of(record: dict[str, Any]) -> Abstract:
    """The record's abstract, without anything that an earlier labelling added."""
    if not is_our_output(record):
        return Abstract.from_record(record)
    stale = ADDED_KEYS - {"duplicate_of"}
    fresh = {key: value for key, value in record.items() if key not in stale}
    if _was_corrected(record):
        fresh["labels"] = record["labels"]
    else:
        # Sentences that we split ourselves are split again, so that headings count as before.
        with suppress(InputError):
            abstract = Abstract.from_record(fresh)
            if abstract.to_record()["sentences"] == record.get("sentences"):
                return abstract
    return Abstract.from_record(fresh | {key: record.get(key) for key in ("sentences", "headings")})


def _was_corrected(record: Mapping[str, Any]) -> bool:
    """Whether `labels` have been edited since the model wrote them, and `segments` with them."""
    try:
        predicted = [(part["label"], part["first"], part["last"]) for part in record["segments"]]
        return segments_of(record["labels"]) != predicted
    except (KeyError, TypeError):
        return "labels" in record


def _placed(error: InputError, record: Any) -> InputError:
    if isinstance(record, PlacedRecord):
        return error.at(record.file, record.place)
    source = source_of(record) if isinstance(record, Mapping) else {}
    if not source:
        return error
    place = f"line {source['line']}" if source.get("line") else f"record {source['position']}"
    return error.at(source.get("file"), place)
