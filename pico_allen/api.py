"""The pipeline's stages for Python users, on records in the JSON contract."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from pico_allen.errors import InputError, OnFault
from pico_allen.extraction import with_facts
from pico_allen.files import PathLike
from pico_allen.formats.writers import format_of, write_documents
from pico_allen.formats.writers.shared.evidence_row import evidence_row
from pico_allen.pipeline.annotate import annotate, counted
from pico_allen.pipeline.duplicates import Duplicates
from pico_allen.pipeline.ingest import ingest_path
from pico_allen.pipeline.labelling import JsonLabeller, Labelling, Labels
from pico_allen.pipeline.pools import Pool
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter, Counts
from pico_allen.streams import Location


def read(
    path: Location,
    *,
    on_problem: OnFault | None = None,
    on_warning: OnFault | None = None,
    on_delete: Callable[[str], None] | None = None,
    abstract_column: str | None = None,
    title_column: str | None = None,
    with_source: bool = True,
) -> Iterator[dict[str, Any]]:
    """
    Yield the records of an export, one at a time, in the form that the models take.

    A record has `abstract` (empty if there is none) and `source`, and where they are known `id`,
    `title`, `sections`, `pmid`, `doi`, `authors`, `year`, `journal`, `keywords` and `language`.
    JSON records keep their own keys instead.

    # Parameters

    path : `str` or `os.PathLike`
        A file, a folder, an http(s) URL, or `"-"` for standard input.
    on_problem : `Callable[[InputError], None]`, optional
        Called for each damaged record, after which reading goes on; likewise for a file that
        breaks off, and for an unreadable file in a folder. Without it, these are raised.
        A file that `path` names and that cannot be read at all is always raised.
    on_warning : `Callable[[InputError], None]`, optional
        Called for a record or file that was repaired or is suspect. Without it, these are logged.
    on_delete : `Callable[[str], None]`, optional
        Called, in file order, with each PMID that a PubMed update file deletes.
    abstract_column : `str`, optional
        The column of a table that holds the abstracts, if its name is not a usual one.
    title_column : `str`, optional
        Likewise for the titles.
    with_source : `bool`, optional (default = `True`)
        If `False`, JSON records are not given a `source`, and so are wholly untouched.
    """
    reporter = CallbackReporter(on_problem, on_warning)
    columns = {"abstract_column": abstract_column, "title_column": title_column}
    for item in ingest_path(path, reporter, with_source=with_source, **columns):
        if isinstance(item, Document):
            yield item.to_json()
        elif on_delete is not None:
            on_delete(item.pmid)


def label_records(
    records: Iterable[dict[str, Any]],
    labeller: Labels,
    *,
    counts: Counts | None = None,
    on_problem: OnFault | None = None,
) -> Iterator[dict[str, Any]]:
    """
    Yield each record labelled, in order, holding only one batch at a time.

    Text that does not look English is labelled all the same, and gets `"not_english": true`.

    # Parameters

    records : `Iterable[dict]`
        Records as `pico_allen.read` gives them. Our own output is labelled afresh, but
        for what a person has corrected.
    labeller : `Labeller`
        The models.
    counts : `Counts`, optional
        Updated as the records go by. A record with `duplicate_of` counts as a duplicate.
    on_problem : `Callable[[InputError], None]`, optional
        Told of each invalid record, with its file and line; the record is skipped. By default
        the error is raised.
    """
    reporter = CallbackReporter(on_problem)
    reporter.counts = counts or reporter.counts

    def documents() -> Iterator[Document]:
        for record in records:
            try:
                yield Document.from_json(record)
            except InputError as error:
                reporter.problem(error)

    pool = Pool(Labelling(lambda: JsonLabeller(labeller)))
    items = counted(annotate(documents(), pool, reporter), reporter)
    return (item.to_json() for item in items if isinstance(item, Document))


def write(records: Iterable[Mapping[str, Any]], path: PathLike) -> int:
    """
    Write records to `path` in the format that its extension names, whole or not at all, and
    return how many there were. JSON Lines holds them just as they are given.
    """
    documents: Iterator[Document] = map(Document.from_json, records)
    return write_documents(
        documents if format_of(path) == "jsonl" else map(with_facts, documents), path
    )


def summarise(record: Mapping[str, Any]) -> dict[str, str | int]:
    """A labelled record's row of the evidence table, from column heading to cell."""
    return evidence_row(with_facts(Document.from_json(record)))


class DuplicateFinder:
    """Finds the records that repeat an earlier one, by the rule that `label` and `index` use."""

    def __init__(self) -> None:
        self._duplicates = Duplicates()

    def mark(self, record: dict[str, Any]) -> bool:
        """If `record` repeats one seen before, set its `duplicate_of` and return `True`."""
        if original := self._duplicates.original_of(Document.from_json(record)):
            record["duplicate_of"] = original._asdict()
        return original is not None
