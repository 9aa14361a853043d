"""
Train word vectors on your own abstracts.

The output is in word2vec's text format. Name it in PICO_VECTORS to train a light model on it.
"""

from __future__ import annotations

import argparse

from pico_allen.experiments.arguments import at_least
from pico_allen.record.terminal import say, warn

_SETTINGS = {
    "dimension": (128, "the numbers in each vector"),
    "epochs": (10, "passes over the text"),
    "window": (5, "how far away a word still counts as context"),
    "min-count": (5, "how often a word must occur to get a vector"),
    "workers": (1, "threads; more are faster, but only one is repeatable"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="exports, corpora, folders, URLs, or - for stdin"
    )
    parser.add_argument(
        "-o",
        "--output-file",
        required=True,
        metavar="FILE",
        help="word2vec text; or by its extension .gz, .bin (binary) or .npz (compact)",
    )
    parser.add_argument(
        "--exclude",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="leave out these files' abstracts, by id and by text: name your dev and test data",
    )
    for name, (default, purpose) in _SETTINGS.items():
        text = f"{purpose} (default: {default})"
        parser.add_argument(f"--{name}", type=at_least(1), default=default, metavar="N", help=text)
    parser.add_argument("--seed", type=at_least(0), default=1, help="(default: 1)")
    parser.add_argument(
        "--skip-bad", action="store_true", help="report damaged records and carry on"
    )
    for field in ("abstract", "title"):
        text = f"the column of a table that holds the {field}, if it is not recognised"
        parser.add_argument(f"--{field}-column", metavar="NAME", help=text)


def run(args: argparse.Namespace) -> None:
    from pico_allen.files import check_writable, refuse_to_overwrite, whole_file
    from pico_allen.pipeline.ingest import expand
    from pico_allen.vectors.corpus import Corpus
    from pico_allen.vectors.progress import TrainingProgress
    from pico_allen.vectors.training import Settings, train_vectors, write_vectors

    refuse_to_overwrite(args.output_file, expand([*args.files, *args.exclude]))
    settings = Settings(
        args.dimension, args.epochs, args.window, args.min_count, args.seed, args.workers
    )
    check_writable(args.output_file)
    with TrainingProgress() as progress:
        corpus = Corpus(
            args.files,
            args.exclude,
            progress.record_read,
            on_problem=(lambda error: warn(f"skipped {error}")) if args.skip_bad else None,
            on_warning=warn,
            abstract_column=args.abstract_column,
            title_column=args.title_column,
        )
        vectors = train_vectors(corpus, settings, progress.trained)
    with whole_file(args.output_file) as scratch:
        write_vectors(vectors, scratch)
    say(
        f"Wrote {len(vectors):,} vectors of {args.dimension} dimensions to {args.output_file}, "
        f"from {corpus.kept:,} abstracts."
    )
    for reason, count in corpus.left_out.most_common():
        say(f"Left out {count:,}: {reason}.")
