"""Flags that the experiment commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from pico_allen.experiments.workers import Workers


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type for whole numbers from `minimum` up."""

    def parse(text: str) -> int:
        if not text.removeprefix("-").isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"expected a whole number of {minimum} or more")
        return int(text)

    return parse


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the config, the folder, overrides, and where to run."""
    parser.add_argument("param_path", metavar="CONFIG", help="a training config")
    parser.add_argument(
        "-s",
        "--serialization-dir",
        required=True,
        metavar="DIR",
        help="where runs and results go; give it again to resume",
    )
    parser.add_argument(
        "-o", "--overrides", default="", metavar="JSON", help="changes to the config, as for train"
    )
    parser.add_argument(
        "--workers",
        type=at_least(1),
        metavar="N",
        help="runs side by side (default: one for each of --cuda-devices, or else 1)",
    )
    parser.add_argument(
        "--cuda-devices",
        type=at_least(-1),
        nargs="+",
        default=[],
        metavar="ID",
        help="GPUs to deal to the workers, or -1 for the CPU (default: as the config says)",
    )


def workers_from(args: argparse.Namespace) -> Workers:
    return Workers(args.workers, args.cuda_devices, getattr(args, "include_package", None) or ())


def add_gold_argument(parser: argparse.ArgumentParser) -> None:
    """Add the gold corpus, the part of it to score, and the training data to check it against."""
    parser.add_argument("gold", metavar="GOLD", help="a labelled corpus, in any format we read")
    parser.add_argument(
        "--train",
        action="append",
        default=[],
        metavar="FILE",
        help="training data: warn if gold abstracts are in it (may be repeated)",
    )
    parser.add_argument(
        "--single-label",
        metavar="FILE",
        help="score only the sentences that have exactly one label in FILE, a multi-label "
        "version of GOLD, as Jin and Szolovits do on NICTA",
    )
