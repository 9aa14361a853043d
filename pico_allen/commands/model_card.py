"""Print a model's labels, data checksums, scores, seeds and versions, as Markdown."""

from __future__ import annotations

import argparse
import json

from pico_allen.files import refuse_to_overwrite, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "archive",
        metavar="MODEL",
        help="an archive, a training folder, a URL, a Hugging Face repository or a bundled model",
    )
    parser.add_argument("--json", action="store_true", help="give the same facts as JSON")
    parser.add_argument("--output-file", metavar="FILE", help="write here, not to standard output")


def run(args: argparse.Namespace) -> None:
    from pico_allen.experiments.model_card import as_card, describe

    facts = describe(args.archive)
    text = json.dumps(facts, indent=2) + "\n" if args.json else as_card(args.archive, facts)
    if args.output_file:
        refuse_to_overwrite(args.output_file, [args.archive])
        write_text(args.output_file, text)
    else:
        print(text, end="")
