"""Label files into one output, or into a folder with one output for each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from overrides import overrides

from pico_allen.errors import InputError
from pico_allen.files import PathLike, refuse_to_overwrite
from pico_allen.formats import expand
from pico_allen.formats.writers import check_output, write
from pico_allen.labelling.folder import Part, is_output, plan_parts
from pico_allen.labelling.inputs import read_files
from pico_allen.labelling.pool import Pool
from pico_allen.labelling.report import Report
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import Labels, Outcome, batches, label_batch, tally

LabelBatches = Callable[[Iterable[list[dict[str, Any]]]], Iterable[list[Outcome]]]


class _NothingRead(Exception):
    """Abandons an output, so that an earlier one is not replaced by an empty one."""


def label_to_file(
    paths: Sequence[str],
    output: PathLike,
    settings: Settings,
    open_pool: Callable[[], Pool],
    report: Report,
) -> None:
    """
    Label the files and folders `paths` into `output`, which is not written if nothing is read.

    This process reads and writes, and the pool labels the batches.
    """
    check_output(output)
    files = expand(paths)
    refuse_to_overwrite(output, files)
    with closing(open_pool()) as pool, suppress(_NothingRead):
        write(_labelled(files, settings, _through(pool), report, may_be_empty=False), output)


def label_to_folder(
    paths: Sequence[str],
    folder: PathLike,
    extension: str,
    settings: Settings,
    open_pool: Callable[[], Pool],
    report: Report,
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
            pending.append(part)
        else:
            report.counts.add(counts)
            report.already_finished += 1
    if not pending:
        return
    with closing(open_pool()) as pool:
        # Only this process can read standard input and other pipes.
        if 1 < pool.size <= len(pending) and not any(_is_pipe(part.file) for part in pending):
            task = partial(_label_part_in_worker, settings)
            for outcome in pool.map(task, pending, ahead=len(pending)):
                report.add(outcome)
                report.advance(outcome.counts.read)
        else:
            for part in pending:
                report.add(_label_part(part, settings, _through(pool), _Relay(report)))


class _Relay(Report):
    """One part's own tally, with its messages and progress passed on at once."""

    def __init__(self, whole: Report) -> None:
        super().__init__()
        self._whole = whole

    @overrides
    def say(self, message: str) -> None:
        self._whole.say(message)

    @overrides
    def advance(self, records: int) -> None:
        self._whole.advance(records)


def _is_pipe(file: str) -> bool:
    return file == "-" or (os.path.exists(file) and not os.path.isfile(file))


def _through(pool: Pool) -> LabelBatches:
    return partial(pool.map, label_batch, ahead=2 * pool.size)


def _label_part_in_worker(settings: Settings, labeller: Labels, part: Part) -> Report:
    if not part.receipt_path.parent.is_dir():
        cause = "a worker cannot see this folder; every node needs it under the same path"
        raise InputError(cause, str(part.output.parent))
    return _label_part(part, settings, partial(map, partial(label_batch, labeller)), Report())


def _label_part(part: Part, settings: Settings, label: LabelBatches, report: Report) -> Report:
    with suppress(_NothingRead), part.in_progress(report.counts) as draft:
        write(_labelled([part.file], settings, label, report, may_be_empty=True), draft)
    return report


def _labelled(
    files: Sequence[str],
    settings: Settings,
    label: LabelBatches,
    report: Report,
    *,
    may_be_empty: bool,
) -> Iterator[dict[str, Any]]:
    """The labelled records. A sound file may have none, as when an update only deletes."""

    def announced() -> Iterator[list[dict[str, Any]]]:
        for batch in batches(read_files(files, settings, report)):
            report.advance(0)  # Progress shows from the first batch, while the models load.
            yield batch

    outcomes = label(announced())
    for record in tally(outcomes, report.counts, None if settings.strict else report.problem):
        report.advance(1)
        yield record
    if not report.counts.read and (report.unreadable or not may_be_empty):
        raise _NothingRead
