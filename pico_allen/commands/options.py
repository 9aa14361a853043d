"""Flags that several commands share."""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from pico_allen.errors import InputError
from pico_allen.pretrained import NAMES, resolve

if TYPE_CHECKING:
    from pico_allen.pipeline.pools import Pool
    from pico_allen.pipeline.settings import Settings
    from pico_allen.record.reporter import Reporter


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add `--strict`, `--deduplicate`, `--abstract-column` and `--title-column`."""
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--strict",
        action="store_true",
        help="stop at the first damaged record or unreadable file, instead of reporting it",
    )
    group.add_argument(
        "--deduplicate",
        action="store_true",
        help="keep one record for each study: its first copy, filled in from the others",
    )
    for field in ("abstract", "title"):
        group.add_argument(
            f"--{field}-column",
            metavar="NAME",
            help=f"the column of a table that holds the {field}, if it is not recognised",
        )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add `--model`, `--cuda-device` and `--ignore-headings`."""
    group = parser.add_argument_group("models")
    group.add_argument(
        "--model",
        metavar="ARCHIVE",
        help="a model archive, or one bundled model's name, to run instead of all three",
    )
    group.add_argument(
        "--cuda-device",
        type=int,
        default=-1,
        metavar="ID",
        help="the GPU to use (default: -1, the CPU)",
    )
    group.add_argument(
        "--ignore-headings",
        action="store_true",
        help="do not let an abstract's own headings limit its labels",
    )


def add_scale_options(parser: argparse.ArgumentParser) -> None:
    """Add `--workers` and `--ray`."""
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


def check_model_options(args: argparse.Namespace) -> None:
    """Refuse a slip in the model and scale options before any work is done."""
    if args.workers is not None and args.workers < 1:
        raise InputError(f"--workers must be at least 1, not {args.workers}")
    if args.model and "://" not in args.model and not os.path.exists(resolve(args.model)):
        raise InputError(f"no such archive; the bundled models are {', '.join(NAMES)}", args.model)
    if args.ray and args.cuda_device >= 0:
        raise InputError("Ray gives its workers their GPUs; leave out --cuda-device")


def open_pool(args: argparse.Namespace, settings: Settings, reporter: Reporter) -> Pool:
    """Where the scale options say that the models should run."""
    from pico_allen.pipeline.cluster import RayCluster
    from pico_allen.pipeline.pools import Pool, Workers

    if args.ray:
        return RayCluster(settings, args.ray, args.workers, reporter.say)
    if args.workers and args.workers > 1:
        return Workers(settings, args.workers, args.cuda_device, reporter.say)
    return Pool(settings.annotator(args.cuda_device))
