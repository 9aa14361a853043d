"""
Label records and add them to a search index.

Reads whatever `allennlp label` reads; that command's JSONL is indexed as it is. A study that is
already in the index is updated, and the deletions in PubMed's update files apply.
"""

from __future__ import annotations

import argparse
import os
from contextlib import closing

from pico_allen.commands import options
from pico_allen.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("index", metavar="INDEX", help="the index to make or add to")
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="files, folders, URLs, or - for standard input"
    )
    parser.add_argument(
        "--relabel",
        action="store_true",
        help="run the models even on records that `allennlp label` wrote",
    )
    options.add_model_options(parser)
    options.add_reading_options(parser)
    options.add_scale_options(parser)


def run(args: argparse.Namespace) -> None:
    """Index the files, and end with counts. The exit status is 1 if a file was unreadable."""
    from pico_allen.pipeline.duplicates import Duplicates
    from pico_allen.pipeline.ingest import Item, expand
    from pico_allen.pipeline.job import run_pipeline
    from pico_allen.pipeline.settings import Settings
    from pico_allen.record.document import Document
    from pico_allen.record.terminal import TerminalReporter
    from pico_allen.review.index import Index

    options.check_model_options(args)
    settings = Settings.from_arguments(args)
    # The index may lie in a folder that is being indexed.
    own = [os.path.realpath(args.index) + suffix for suffix in ("", "-wal", "-shm", "-journal")]
    files = [file for file in expand(args.files) if os.path.realpath(file) not in own]
    if not files:
        raise InputError("is the only input; name the files to add after it", args.index)
    kept = 0

    def note_kept(item: Item) -> Item:
        nonlocal kept
        kept += isinstance(item, Document) and item.came_labelled and not args.relabel
        return item

    with (
        TerminalReporter(args.strict) as report,
        Index(args.index, create=True) as index,
        closing(options.open_pool(args, settings, report)) as pool,
    ):
        # The index finds repeats itself, but updates a study where --deduplicate keeps the first.
        duplicates = Duplicates() if args.deduplicate else None
        index.take(map(note_kept, run_pipeline(files, settings, pool, report, duplicates)))
        size = len(index)

    counts, changes = report.counts, index.changes
    rare = {
        "left as before (the new copy has no abstract)": changes["kept"],
        "dropped as duplicate": counts.duplicate if args.deduplicate else 0,
        "not English": counts.not_english,
        **counts.notices,
    }
    print(
        f"{counts.read} read, {changes['added']} added, {changes['updated']} updated, "
        f"{changes['deleted']} deleted, {counts.without_abstract} without abstract, "
        f"{counts.skipped} skipped" + "".join(f", {n} {name}" for name, n in rare.items() if n)
    )
    print(f"{args.index} holds {size} record{'' if size == 1 else 's'}", flush=True)
    if kept and (args.model or args.ignore_headings):
        report.say(f"{kept} kept their earlier labels; --relabel labels them anew")
    if report.unreadable:
        raise InputError(f"{report.unreadable} file(s) could not be read; see above")
    if counts.skipped and not counts.read:
        raise InputError("no record could be read")
