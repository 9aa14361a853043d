"""
Label the abstracts in search exports, and write an evidence table, a reference file, a web page
or JSON Lines.
"""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import closing
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING

from pico_allen.commands.options import add_model_options, add_reading_options
from pico_allen.errors import InputError
from pico_allen.formats.writers import FORMATS
from pico_allen.pretrained import NAMES, resolve

if TYPE_CHECKING:
    from pico_allen.labelling.pool import Pool
    from pico_allen.labelling.report import Report
    from pico_allen.labelling.settings import Settings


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
    add_reading_options(parser)
    add_model_options(parser)
    scale = parser.add_argument_group("scale")
    scale.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="how many processes label (default: 1; with --ray, one for each GPU, or else CPU)",
    )
    scale.add_argument(
        "--ray", metavar="ADDRESS", help="run on Ray: 'local' starts it, an address joins a cluster"
    )


def run(args: argparse.Namespace) -> int:
    """Run the job. The exit status is 1 if a file was unreadable or no record was read."""
    from pico_allen.labelling.job import label_to_file, label_to_folder
    from pico_allen.labelling.report import ConsoleReport
    from pico_allen.labelling.settings import Settings

    _check_flags(args)
    settings = Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})
    with closing(ConsoleReport()) as report:
        open_pool = partial(_open_pool, args, settings, report)
        if args.output_dir is None:
            label_to_file(args.files, args.output_file, settings, open_pool, report)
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


def _check_flags(args: argparse.Namespace) -> None:
    if args.workers is not None and args.workers < 1:
        raise InputError(f"--workers must be at least 1, not {args.workers}")
    if args.format and args.output_file and not args.output_file.lower().endswith(args.format):
        raise InputError("--format is for --output-dir; the extension of --output-file decides")
    if args.model and "://" not in args.model and not os.path.exists(resolve(args.model)):
        raise InputError(f"no such archive; the bundled models are {', '.join(NAMES)}", args.model)
    if args.ray and args.cuda_device >= 0:
        raise InputError("Ray gives its workers their GPUs; leave out --cuda-device")


def _open_pool(args: argparse.Namespace, settings: Settings, report: Report) -> Pool:
    from pico_allen.labelling.cluster import RayCluster
    from pico_allen.labelling.pool import ThisProcess
    from pico_allen.labelling.processes import Processes

    if args.ray:
        return RayCluster(settings, args.ray, args.workers, report.say)
    if args.workers and args.workers > 1:
        return Processes(settings, args.workers, args.cuda_device, report.say)
    return ThisProcess(settings, args.cuda_device)
