"""Train and test a config on ten folds of its data, or with several seeds on its own split."""

from __future__ import annotations

import argparse

from pico_allen.errors import InputError
from pico_allen.experiments.arguments import add_training_arguments, at_least, workers_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    protocol = parser.add_mutually_exclusive_group()
    protocol.add_argument(
        "--folds", type=at_least(3), metavar="K", help="the number of folds (default: 10)"
    )
    protocol.add_argument(
        "--seeds",
        type=at_least(1),
        metavar="N",
        help="instead of folds, train on the config's own split with seeds 1 to N",
    )
    parser.add_argument(
        "--fold-seed",
        type=at_least(0),
        metavar="SEED",
        help="decides which abstracts share a fold (default: 0)",
    )
    parser.add_argument(
        "--no-test",
        action="store_true",
        help="give dev scores only; running again without it tests the same models",
    )
    parser.add_argument(
        "--keep-archives", action="store_true", help="pack a model.tar.gz for each run"
    )


def run(args: argparse.Namespace) -> None:
    from pico_allen.experiments.configs import load_config
    from pico_allen.experiments.cross_validation import cross_validate, repeat_with_seeds
    from pico_allen.experiments.summary import summary_tables
    from pico_allen.experiments.tables import as_markdown

    if args.seeds and args.fold_seed is not None:
        raise InputError("--fold-seed has no use with --seeds, which keeps the config's own split")
    config, folder = load_config(args.param_path, args.overrides), args.serialization_dir
    options = {
        "test": not args.no_test,
        "keep_archives": args.keep_archives,
        "workers": workers_from(args),
    }
    try:
        if args.seeds:
            summary = repeat_with_seeds(config, folder, seeds=args.seeds, **options)
        else:
            folds, seed = args.folds or 10, args.fold_seed or 0
            summary = cross_validate(config, folder, folds=folds, seed=seed, **options)
    except InputError as error:
        raise error.at(args.param_path) from None
    print(as_markdown(summary_tables(summary)), end="")
