"""Labelled records as a DataFrame, with a row for each sentence or phrase."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pico_allen.errors import InputError
from pico_allen.record.document import Document

_COLUMNS = {
    "sentence": ["record", "id", "sentence_number", "sentence", "label", "probability"],
    "phrase": ["record", "id", "label", "text", "field", "start", "end", "probability"],
}


def to_dataframe(
    records: Mapping[str, Any] | Iterable[Mapping[str, Any]], by: str | None = None
) -> Any:
    """
    A pandas DataFrame of labelled records. Its `record` counts them from 0, as `iloc` does.

    # Parameters

    records : `dict | Iterable[dict]`
        What `predict` or `label_records` gave, or `read` on their saved output.
    by : `str`, optional
        "sentence" or "phrase". By default sentences, unless the records have only phrases.
    """
    try:
        import pandas
    except ImportError:
        raise ImportError("a DataFrame needs pandas: pip install pandas") from None
    documents = list(
        map(Document.from_json, [records] if isinstance(records, Mapping) else records)
    )
    for number, document in enumerate(documents):
        try:
            document.check_labelled()
        except InputError as error:
            raise error.at(None, f"record {number}") from None
    if by is None:
        by = "phrase" if documents and not any(each.labels for each in documents) else "sentence"
    if by not in _COLUMNS:
        raise InputError(f'by must be "sentence" or "phrase", not {by!r}')
    rows_of = _sentence_rows if by == "sentence" else _phrase_rows
    rows = [
        {"record": number, "id": None if document.citation.id == "" else document.citation.id} | row
        for number, document in enumerate(documents)
        for row in rows_of(document)
    ]
    names = dict.fromkeys([*_COLUMNS[by], *(name for row in rows for name in row)])
    return pandas.DataFrame(rows, columns=list(names))


def _sentence_rows(document: Document) -> Iterator[dict[str, Any]]:
    for at, (sentence, (start, end)) in enumerate(
        zip(document.sentences, document.offsets, strict=True)
    ):
        row = {"sentence_number": at, "sentence": sentence, "start": start, "end": end}
        for prefix, found in (("", document.labels), ("pico_", document.pico_labels)):
            if found is not None:
                label, chances = found.labels[at], found.probabilities[at] or {}
                first = label[0] if isinstance(label, list) and label else label
                row |= {f"{prefix}label": label, f"{prefix}probability": chances.get(first)}
                row |= {f"{prefix}probability_{name}": chance for name, chance in chances.items()}
        yield row


def _phrase_rows(document: Document) -> Iterator[dict[str, Any]]:
    return (
        mention._asdict() for mention in (document.phrases.mentions if document.phrases else ())
    )
