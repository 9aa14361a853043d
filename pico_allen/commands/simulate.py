"""
Replay a finished review, to see how soon the ranker would have shown its included records.

Each record needs `included`, 0 or 1, as a column or a key; or else a decision, as in our own
exports. The ranker starts from the question alone, and learns each answer as it shows the record.
"""

from __future__ import annotations

import argparse

from pico_allen.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `allennlp simulate`."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="the records of one review")
    parser.add_argument(
        "--question", required=True, metavar="TEXT", help="the review's question or criteria"
    )
    parser.add_argument(
        "--included-column",
        metavar="NAME",
        help="the column or key that holds the answer (default: included, or label_included)",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options.add_reading_options(parser)
    options.add_model_options(parser)
    options.add_scale_options(parser)


def run(args: argparse.Namespace) -> int:
    """Print the loss and the work saved. The exit status is 1 if a file was unreadable."""
    import json
    from contextlib import closing
    from dataclasses import replace

    from pico_allen.pipeline.duplicates import Duplicates
    from pico_allen.pipeline.ingest import expand
    from pico_allen.pipeline.job import run_pipeline
    from pico_allen.pipeline.settings import Settings
    from pico_allen.record.document import Document
    from pico_allen.record.terminal import TerminalReporter
    from pico_allen.review.relevance import check_question
    from pico_allen.review.simulation import RECALL, simulate

    options.check_model_options(args)
    check_question(args.question)
    settings = replace(Settings.from_arguments(args), relabel=args.model is not None)
    files = expand(args.files)
    with (
        TerminalReporter(args.strict) as report,
        closing(options.open_pool(args, settings, report)) as pool,
    ):
        duplicates = Duplicates() if args.deduplicate else None
        items = run_pipeline(files, settings, pool, report, duplicates)
        documents = (item for item in items if isinstance(item, Document))
        result = simulate(documents, args.question, args.included_column)

    records, included = len(result.included), sum(result.included)
    if args.json:
        figures = {"records": records, "included": included, "loss": result.loss}
        figures |= {"work_saved": result.work_saved, "screened_for_all": result.screened_for(1)}
        print(json.dumps(figures))
    else:
        print(f"{records:,} records, {included:,} included")
        print(f"Loss: {result.loss:.4f}")
        print(f"Work saved at {RECALL:.0%} recall: {result.work_saved:.1%}")
        for recall in (0.5, RECALL, 1):
            print(f"Found {recall:.0%} of the included in {result.screened_for(recall):,} records")
    return int(report.unreadable > 0)
