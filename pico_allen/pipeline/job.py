"""Label files into one output, or into a folder with one output for each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from pico_allen.errors import InputError
from pico_allen.files import PathLike, refuse_if_open, refuse_to_overwrite
from pico_allen.formats.writers import check_output, write_documents
from pico_allen.pipeline.annotate import annotate, counted
from pico_allen.pipeline.carried_decisions import with_decisions
from pico_allen.pipeline.duplicates import Duplicates
from pico_allen.pipeline.folder import Part, is_output, plan_parts
from pico_allen.pipeline.ingest import Item, expand, ingest
from pico_allen.pipeline.pools import Pool
from pico_allen.pipeline.settings import Settings
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter


class _NothingRead(Exception):
    """Abandons an output, so that an earlier one is not replaced by an empty one."""


def run_pipeline(
    files: Iterable[str],
    settings: Settings,
    pool: Pool,
    reporter: Reporter,
    duplicates: Duplicates | None,
    name: str | None = None,
) -> Iterator[Item]:
    """The items of `files`, annotated, checked against `duplicates` and counted, for a sink."""
    items = ingest(files, reporter, settings.abstract_column, settings.title_column, name=name)
    items = annotate(with_decisions(items, reporter), pool, reporter)
    if duplicates is not None:
        items = duplicates.marked(items, reporter, drop=settings.deduplicate)
    return counted(items, reporter)


def label_to_file(
    paths: Sequence[str],
    output: PathLike,
    settings: Settings,
    open_pool: Callable[[], Pool],
    reporter: Reporter,
    finish: Callable[[Iterator[Document]], Iterator[Document]] = iter,
) -> None:
    """
    Label the files and folders `paths` into `output`, which is not written if nothing is read.

    This process reads and writes, and the pool labels the batches. `finish` is a last stage,
    for what depends on all the documents.
    """
    check_output(output)
    files = expand(paths)
    refuse_to_overwrite(output, files)
    refuse_if_open(output)
    with closing(open_pool()) as pool, suppress(_NothingRead):
        documents = _documents(files, settings, pool, reporter, may_be_empty=False)
        write_documents(finish(documents), output, reporter.warning)


def label_to_folder(
    paths: Sequence[str],
    folder: PathLike,
    extension: str,
    settings: Settings,
    open_pool: Callable[[], Pool],
    reporter: Reporter,
) -> None:
    """
    Label each file into an output of its own in `folder`, unless an earlier run has done so.

    An output depends on its own input only, so duplicates are sought within each file. Workers
    take whole files where there are enough to go round, and batches otherwise.
    """
    files = [file for file in expand(paths) if file in paths or not is_output(file, folder)]
    pending = []
    for part in plan_parts(files, folder, extension, settings):
        check_output(part.output)
        if (counts := part.finished_counts()) is None:
            refuse_to_overwrite(part.output, files)
            refuse_if_open(part.output)
            pending.append(part)
        else:
            reporter.counts.add(counts)
            reporter.already_finished += 1
    if not pending:
        return
    with closing(open_pool()) as pool:
        # Only this process can read standard input and other pipes.
        if 1 < pool.size <= len(pending) and not any(_is_pipe(part.file) for part in pending):
            task = partial(_label_part_in_worker, settings)
            for outcome in pool.map(task, pending, ahead=len(pending)):
                reporter.add(outcome)
                reporter.advance(outcome.counts.read)
        else:
            for part in pending:
                reporter.add(_label_part(part, settings, pool, _Relay(reporter)))


class _Relay(Reporter):
    """One part's own tally, with its messages and progress passed on at once."""

    def __init__(self, whole: Reporter) -> None:
        super().__init__(whole.strict)
        self._whole = whole

    def say(self, message: str) -> None:
        self._whole.say(message)

    def advance(self, records: int) -> None:
        self._whole.advance(records)


def _is_pipe(file: str) -> bool:
    return file == "-" or (os.path.exists(file) and not os.path.isfile(file))


def _label_part_in_worker(settings: Settings, annotator: Annotator, part: Part) -> Reporter:
    if not part.receipt_path.parent.is_dir():
        cause = "a worker cannot see this folder; every node needs it under the same path"
        raise InputError(cause, str(part.output.parent))
    return _label_part(part, settings, Pool(annotator), Reporter(settings.strict))


def _label_part(part: Part, settings: Settings, pool: Pool, reporter: Reporter) -> Reporter:
    with suppress(_NothingRead), part.in_progress(reporter.counts) as draft:
        documents = _documents([part.file], settings, pool, reporter, may_be_empty=True)
        write_documents(
            documents,
            draft,
            lambda error: reporter.warning(InputError(error.cause, str(part.output))),
        )
    return reporter


def _documents(
    files: Sequence[str], settings: Settings, pool: Pool, reporter: Reporter, *, may_be_empty: bool
) -> Iterator[Document]:
    """The documents to write. A sound file may have none, as when an update only deletes."""
    withdrawn: Counter[str] = Counter()
    for item in run_pipeline(files, settings, pool, reporter, Duplicates()):
        if isinstance(item, Document):
            yield item
        else:
            withdrawn[item.file] += 1
    for file, count in withdrawn.items():
        cause = f"PubMed withdraws {count} PMID(s) here; their earlier records are not removed"
        reporter.warning(InputError(cause, file))
    if not reporter.counts.read and (reporter.unreadable or not may_be_empty):
        raise _NothingRead
