"""Find a config's best settings on its dev set, by a grid or a sampled search."""

from __future__ import annotations

import argparse
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.experiments.arguments import add_training_arguments, at_least, workers_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument(
        "space", metavar="SPACE", help="a jsonnet file of config keys, each with choices or a range"
    )
    parser.add_argument(
        "--trials",
        type=at_least(1),
        metavar="N",
        help="sample N settings through Optuna (default: try the whole grid)",
    )
    parser.add_argument("--sampler", choices=("tpe", "random"), help="with --trials (default: tpe)")
    parser.add_argument(
        "--sampler-seed", type=at_least(0), metavar="SEED", help="with --trials (default: 0)"
    )
    parser.add_argument(
        "--seeds",
        type=at_least(1),
        metavar="N",
        help="score each trial by its mean over seeds 1 to N (default: one run, the config's seed)",
    )
    parser.add_argument(
        "--metric",
        metavar="NAME",
        help="the dev metric that ranks trials (default: the trainer's validation_metric)",
    )


def run(args: argparse.Namespace) -> None:
    from pico_allen.experiments.configs import load_config, load_jsonnet
    from pico_allen.experiments.search_space import SearchSpace
    from pico_allen.experiments.tables import as_markdown
    from pico_allen.experiments.tuning import BEST_CONFIG, tune, tuning_tables
    from pico_allen.record.terminal import say

    if not args.trials and (args.sampler or args.sampler_seed is not None):
        raise InputError("a sampled search needs --trials N")
    config = load_config(args.param_path, args.overrides)
    try:
        space = SearchSpace(load_jsonnet(args.space))
        space.check_against(config)
        if not args.trials:
            say(f"the grid has {space.grid_size()} trials")
    except InputError as error:
        raise error.at(args.space) from None
    try:
        summary = tune(
            config,
            space,
            args.serialization_dir,
            trials=args.trials,
            sampler=args.sampler or "tpe",
            sampler_seed=args.sampler_seed or 0,
            seeds=args.seeds,
            metric=args.metric,
            workers=workers_from(args),
        )
    except InputError as error:
        raise error.at(args.param_path) from None
    print(as_markdown(tuning_tables(summary)), end="")
    say(f"the best config is in {Path(args.serialization_dir) / BEST_CONFIG}")
