"""
Label abstracts with a trained model, and write one JSON line for each, in input order.

The input is JSONL, a corpus, or any export that `allennlp label` reads.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from pico_allen.errors import InputError
from pico_allen.files import refuse_to_overwrite, whole_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("archive_file", help="roles, pico, phrases, or the path or URL of a model archive")
    add("input_file", help="a file, folder or URL, or - for standard input")
    add("--output-file", help="write here instead of to standard output")
    add("--batch-size", type=int, help="abstracts to label at a time (default: 256)")
    add("--skip-bad", action="store_true", help="report bad records and carry on")
    add("--ignore-headings", action="store_true", help="do not let headings limit the labels")
    add(
        "--precision",
        choices=["full", "int8", "half"],
        default="full",
        help="for transformer archives: int8 on a CPU, or half on a GPU",
    )
    add("--abstract-column", help="the column of a table that holds the abstracts")
    add("--title-column", help="the column of a table that holds the titles")
    add("--cuda-device", type=int, default=-1, help="the GPU to use, if any")
    add("--weights-file", help="weights to use instead of the archive's")
    add("-o", "--overrides", default="", help="JSON that changes the archive's config")
    add("--silent", action="store_true", help="show no progress; needs --output-file")
    add("--use-dataset-reader", action="store_true", help="read with the model's dataset reader")
    add(
        "--dataset-reader-choice",
        choices=["train", "validation"],
        default="validation",
        help="which of the archive's readers to use",
    )
    add("--multitask-head", help="the head of a multitask model to predict with")
    add("--predictor", help="a registered predictor to use instead of the model's own")
    add("--predictor-args", default="", help="a JSON object of arguments for the predictor")
    add("--file-friendly-logging", action="store_true", help="show progress as occasional lines")


def run(args: argparse.Namespace) -> None:
    from pico_allen.pipeline.ingest import expand
    from pico_allen.pretrained import resolve
    from pico_allen.record.terminal import TerminalReporter

    if args.silent and not args.output_file:
        raise InputError("--silent needs --output-file, or there would be no output")
    if args.batch_size is not None and args.batch_size < 1:
        raise InputError(f"--batch-size must be at least 1, not {args.batch_size}")
    # Another model's reader may take a pattern or a name that is no file.
    inputs = [args.input_file] if args.use_dataset_reader else expand([args.input_file])
    if args.output_file:
        refuse_to_overwrite(args.output_file, [*inputs, resolve(args.archive_file)])

    # A line that is redrawn would be mixed up with results on the same terminal.
    live = not args.file_friendly_logging and bool(args.output_file or not sys.stdout.isatty())
    reporter = TerminalReporter(not args.skip_bad, progress=not args.silent, live=live)
    with _output(args.output_file) as output, reporter:
        from pico_allen.predictors.file_prediction import predicted_lines

        for line in predicted_lines(args, reporter):
            output.write(line)
            output.flush()
            reporter.advance(1)
    if skipped := reporter.counts.skipped + reporter.unreadable:
        print(f"skipped {skipped} bad record{'s' * (skipped > 1)}", file=sys.stderr)


@contextmanager
def _output(path: str | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8") as stream:
        yield stream
