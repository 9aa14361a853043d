"""Test whether systems differ in sentence and span F1, by a paired permutation test."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.experiments.arguments import add_gold_argument, at_least

_FORMATS = {".md": "markdown", ".tex": "latex", ".json": "json"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_argument(parser)
    parser.add_argument(
        "predictions", nargs="+", metavar="PREDICTIONS", help="each system's `predict` output"
    )
    parser.add_argument(
        "--names", nargs="+", metavar="NAME", help="what to call the systems (default: their files)"
    )
    parser.add_argument(
        "--against-first",
        action="store_true",
        help="test each system against the first only, instead of every pair",
    )
    parser.add_argument(
        "--per-label",
        nargs="*",
        metavar="LABEL",
        help="also test the F1 of these labels, or of every label if none is named",
    )
    parser.add_argument(
        "--label-sets",
        action="store_true",
        help="take a list of gold labels to mean all of them, and test set F1",
    )
    for flag, purpose in (("--permutations", "the test"), ("--resamples", "the intervals")):
        parser.add_argument(
            flag,
            type=at_least(1),
            default=10_000,
            metavar="N",
            help=f"for {purpose} (default: 10000)",
        )
    parser.add_argument(
        "--alpha", type=float, default=0.05, help="the significance level (default: 0.05)"
    )
    parser.add_argument("--seed", type=at_least(0), default=0, help="(default: 0)")
    parser.add_argument(
        "--run",
        action="append",
        type=Path,
        default=[],
        dest="run_folders",
        metavar="DIR",
        help="a run's folder: warn if gold abstracts are in its training data (may be repeated)",
    )
    parser.add_argument(
        "--format",
        choices=list(_FORMATS.values()),
        help="(default: by the extension of --output-file, or else markdown)",
    )
    parser.add_argument("--output-file", metavar="FILE", help="write here, not to standard output")


def run(args: argparse.Namespace) -> None:
    from pico_allen.experiments.comparison import compare, comparison_tables
    from pico_allen.experiments.overlap import find_overlap
    from pico_allen.experiments.pairing import label_set, read_gold, read_predictions
    from pico_allen.experiments.single_label import keep_single_label
    from pico_allen.experiments.tables import as_latex, as_markdown
    from pico_allen.files import refuse_to_overwrite, write_text
    from pico_allen.text.label_spelling import respeller

    names = args.names or args.predictions
    if len(names) != len(args.predictions):
        raise InputError(f"--names gives {len(names)} names for {len(args.predictions)} files")
    if not 0 < args.alpha < 1:
        raise InputError("--alpha must lie between 0 and 1")
    if args.output_file:
        inputs = [args.gold, *args.predictions, *args.train, args.single_label or args.gold]
        refuse_to_overwrite(args.output_file, inputs)
    gold = read_gold(args.gold)
    systems = [read_predictions(path, gold) for path in args.predictions]
    if args.single_label:
        gold = keep_single_label(gold, args.single_label)
    known = label_set(gold)
    per_label = known if args.per_label == [] else list(map(respeller(known), args.per_label or ()))
    if unknown := [label for label in per_label if label not in known]:
        raise InputError(
            f"has no label {unknown[0]!r}; its labels are {', '.join(known)}", args.gold
        )
    overlap = find_overlap([entry.abstract for entry in gold], args.train, args.run_folders)
    comparison = compare(
        gold,
        list(zip(names, systems, strict=True)),
        against_first=args.against_first,
        permutations=args.permutations,
        resamples=args.resamples,
        alpha=args.alpha,
        seed=args.seed,
        per_label=per_label,
        label_sets=args.label_sets,
    )
    style = args.format or _FORMATS.get(Path(args.output_file or "").suffix.lower())
    if style == "json":
        text = json.dumps(comparison | {"train_test_overlap": overlap}, indent=2) + "\n"
    else:
        text = (as_latex if style == "latex" else as_markdown)(comparison_tables(comparison))
    if args.output_file:
        write_text(args.output_file, text)
    else:
        print(text, end="")
