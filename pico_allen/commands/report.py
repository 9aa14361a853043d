"""Write a report on one system's predictions, as JSON, HTML, Markdown and LaTeX."""

from __future__ import annotations

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

from pico_allen.experiments.arguments import add_gold_argument, at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gold_argument(parser)
    parser.add_argument("predictions", metavar="PREDICTIONS", help="`predict` output")
    parser.add_argument(
        "--output-dir", required=True, type=Path, metavar="DIR", help="where the report goes"
    )
    parser.add_argument(
        "--run",
        "-s",
        "--serialization-dir",
        type=Path,
        dest="run_folder",
        metavar="DIR",
        help="the folder of `train` or `cross-validate`: adds learning curves and transitions",
    )
    parser.add_argument(
        "--errors",
        type=at_least(0),
        default=20,
        metavar="N",
        help="how many abstracts with errors to show (default: 20)",
    )
    parser.add_argument(
        "--bins", type=at_least(1), default=15, metavar="N", help="for calibration (default: 15)"
    )


def run(args: argparse.Namespace) -> None:
    from pico_allen.experiments import run_details
    from pico_allen.experiments.overlap import find_overlap
    from pico_allen.experiments.pairing import read_gold, read_predictions
    from pico_allen.experiments.report import build_report, report_tables
    from pico_allen.experiments.report_page import render_page
    from pico_allen.experiments.single_label import keep_single_label
    from pico_allen.experiments.tables import as_latex, as_markdown
    from pico_allen.files import refuse_to_overwrite, whole_file
    from pico_allen.record.terminal import say
    from pico_allen.streams import display_name

    paths = [args.output_dir / f"report.{suffix}" for suffix in ("json", "html", "md", "tex")]
    inputs = [args.gold, args.predictions, *args.train, args.single_label or args.gold]
    for path in paths:
        refuse_to_overwrite(path, inputs)
    runs = run_details.find_runs(args.run_folder) if args.run_folder else []
    gold = read_gold(args.gold)
    predictions = read_predictions(args.predictions, gold)
    if args.single_label:
        gold = keep_single_label(gold, args.single_label)
    report = build_report(gold, predictions, bins=args.bins, errors=args.errors)
    report.update(
        gold=display_name(args.gold),
        predictions=display_name(args.predictions),
        train_test_overlap=find_overlap(
            [entry.abstract for entry in gold], args.train, [args.run_folder] if runs else []
        ),
        learning_curves=run_details.learning_curves(runs) if runs else None,
        transitions=run_details.learned_transitions(runs[0], report["labels"]) if runs else None,
    )
    tables = report_tables(report)
    texts = [json.dumps(report, indent=2) + "\n", render_page(report)]
    texts += [as_markdown(tables.values()), as_latex(tables.values())]
    with ExitStack() as stack:
        for path, text in zip(paths, texts, strict=True):
            stack.enter_context(whole_file(path)).write_text(text, encoding="utf-8")
    print(as_markdown([tables["sentence"], tables["span"]]), end="")
    say(f"the report is in {paths[1]}")
