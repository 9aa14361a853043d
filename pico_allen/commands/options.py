"""Flags that several commands share."""

from __future__ import annotations

import argparse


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
        help="drop records that repeat an earlier one by PMID, DOI, or title and year",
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
