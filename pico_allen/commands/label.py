"""
Label the abstracts in search exports, and write an evidence table, a reference file, a web page
or JSON Lines.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial

from pico_allen.commands import options
from pico_allen.errors import InputError
from pico_allen.formats.writers import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `allennlp label`."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="exports, folders, URLs, or - for standard input"
    )
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument(
        "--output-file",
        metavar="FILE",
        help=f"one output for all inputs; its extension picks the format: {', '.join(FORMATS)}",
    )
    output.add_argument(
        "--output-dir",
        metavar="FOLDER",
        help="one output for each input file; a rerun skips those that are finished",
    )
    parser.add_argument(
        "--format", choices=FORMATS, help="the format of --output-dir's files (default: jsonl)"
    )
    parser.add_argument(
        "--question",
        metavar="TEXT",
        help="your review's question or criteria; adds a Relevance column, 100 for the likeliest",
    )
    options.add_reading_options(parser)
    options.add_model_options(parser)
    options.add_scale_options(parser)


def run(args: argparse.Namespace) -> int:
    """Run the job. The exit status is 1 if a file was unreadable or no record was read."""
    from pico_allen.pipeline.job import label_to_file, label_to_folder
    from pico_allen.pipeline.settings import Settings
    from pico_allen.record.terminal import TerminalReporter

    options.check_model_options(args)
    if args.format and args.output_file and not args.output_file.lower().endswith(args.format):
        raise InputError("--format is for --output-dir; the extension of --output-file decides")
    finish: Callable = iter
    if args.question is not None:
        from pico_allen.review.relevance import check_question, with_relevance

        check_question(args.question)
        if args.output_dir is not None:
            raise InputError("--question ranks all the records together; use --output-file")
        finish = partial(with_relevance, question=args.question)
    settings = Settings.from_arguments(args)
    with TerminalReporter(args.strict) as report:
        open_pool = partial(options.open_pool, args, settings, report)
        if args.output_dir is None:
            label_to_file(args.files, args.output_file, settings, open_pool, report, finish)
        else:
            extension = args.format or "jsonl"
            label_to_folder(args.files, args.output_dir, extension, settings, open_pool, report)

    if report.counts.read:
        print(f"Wrote {args.output_file or args.output_dir}")
    if report.already_finished:
        print(f"{report.already_finished} file(s) were already finished, and are counted below")
    print(report.counts, flush=True)
    if not report.counts.read:
        raise InputError("no record could be read")
    if report.unreadable:
        print(f"{report.unreadable} file(s) could not be read; see above", file=sys.stderr)
    return int(report.unreadable > 0)
