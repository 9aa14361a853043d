"""
Label records and add them to a search index.

Reads whatever `allennlp label` reads; that command's JSONL is indexed as it is. A study that is
already in the index is merged with its new copy, and the deletions in PubMed's update files
apply.
"""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING

from pico_allen.commands import options
from pico_allen.errors import InputError

if TYPE_CHECKING:
    from pico_allen.record.reporter import Counts
    from pico_allen.review.review import Review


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
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--remove", action="store_true", help="take these files out again, instead of adding them"
    )
    instead.add_argument(
        "--decisions",
        action="store_true",
        help="take only the screening decisions from files that were exported from a review",
    )
    options.add_model_options(parser)
    options.add_reading_options(parser)
    options.add_scale_options(parser)


def run(args: argparse.Namespace) -> None:
    """Index the files, and end with counts. The exit status is 1 if a file was unreadable."""
    from pico_allen.pipeline.settings import Settings
    from pico_allen.record.terminal import TerminalReporter
    from pico_allen.review.intake import CAME_LABELLED
    from pico_allen.review.review import Review, files_for

    options.check_model_options(args)
    settings = Settings.from_arguments(args)
    if args.remove:
        with Review(args.index) as review:
            for file in args.files:
                print(f"Removed {file}, and {review.remove_file(file)} studies that only it had")
            print(_holdings(review, args.index))
        return
    files = files_for(args.index, args.files)
    if not files:
        raise InputError("is the only input; name the files to add after it", args.index)

    with (
        TerminalReporter(args.strict) as report,
        Review(args.index, create=not args.decisions) as review,
    ):
        if args.decisions:
            summary = f"{review.import_decisions(files, reporter=report)} decision(s) changed"
        else:
            with closing(options.open_pool(args, settings, report)) as pool:
                review.add_files(
                    files,
                    annotator=pool,
                    reporter=report,
                    abstract_column=args.abstract_column,
                    title_column=args.title_column,
                    keep_first=args.deduplicate,
                )
            summary = _summary(report.counts, review.changes, args.deduplicate)
        holdings, kept = _holdings(review, args.index), review.changes[CAME_LABELLED]

    print(summary, holdings, sep="\n", flush=True)
    if kept and not args.relabel and (args.model or args.ignore_headings):
        report.say(f"{kept} kept their earlier labels; --relabel labels them anew")
    if report.unreadable:
        raise InputError(f"{report.unreadable} file(s) could not be read; see above")
    if report.counts.skipped and not (report.counts.read or args.decisions):
        raise InputError("no record could be read")


def _summary(counts: Counts, changes: Counter[str], keeps_first: bool) -> str:
    repeats = changes["updated"] + changes["kept"]
    rare = {
        "left as before (the new copy has less)": changes["kept"] * (not keeps_first),
        "dropped as duplicate": repeats * keeps_first,
        "not English": counts.not_english,
        **counts.notices,
    }
    return (
        f"{counts.read} read, {changes['added']} added, "
        f"{changes['updated'] * (not keeps_first)} updated, {changes['deleted']} deleted, "
        f"{counts.without_abstract} without abstract, {counts.skipped} skipped"
    ) + "".join(f", {count} {name}" for name, count in rare.items() if count)


def _holdings(review: Review, name: str) -> str:
    size, unsure = len(review), review.unsure_count()
    line = f"{name} holds {size} record{'' if size == 1 else 's'}"
    advice = f"; {unsure} pair(s) may be duplicates, which `allennlp serve --review` lists"
    return line + advice * bool(unsure)
