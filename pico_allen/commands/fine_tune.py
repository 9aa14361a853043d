"""
Train a bundled model or an archive further on your own sentence labels or phrases.

The labels may be the model's or new ones. It ends with the scores before and after.
"""

from __future__ import annotations

import argparse
import os
import shlex

from pico_allen.experiments.arguments import at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="roles, pico, phrases, or an archive")
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV, TSV, Excel, CoNLL, JSONL or a corpus's text"
    )
    parser.add_argument(
        "-s", "--serialization-dir", required=True, metavar="DIR", help="where the new model goes"
    )
    held_out = parser.add_mutually_exclusive_group()
    held_out.add_argument("--dev", metavar="FILE", help="the abstracts that choose the best epoch")
    held_out.add_argument(
        "--dev-share",
        type=float,
        default=0.15,
        metavar="SHARE",
        help="without --dev, the share of abstracts to hold out (default: 0.15)",
    )
    parser.add_argument("--test", metavar="FILE", help="abstracts to score, which choose nothing")
    parser.add_argument(
        "--multi-label", action="store_true", help="learn to give a sentence several labels"
    )
    parser.add_argument("--epochs", type=at_least(1), default=10, help="(default: 10)")
    parser.add_argument("--seed", type=at_least(0), help="for training; the split has none")
    parser.add_argument(
        "--cuda-device",
        type=at_least(-1),
        metavar="ID",
        help="a GPU, or -1 for the CPU (default: the first GPU if there is one)",
    )
    parser.add_argument(
        "-o", "--overrides", default="", metavar="JSON", help="changes to the config, as for train"
    )
    again = parser.add_mutually_exclusive_group()
    again.add_argument("-f", "--force", action="store_true", help="replace an earlier run in DIR")
    again.add_argument("-r", "--recover", action="store_true", help="go on with the run in DIR")


def run(args: argparse.Namespace) -> None:
    from pico_allen.fine_tuning.job import fine_tune

    others = {"dev": args.dev, "test": args.test}
    files = {"train": args.files} | {part: [file] for part, file in others.items() if file}
    settings = ["epochs", "dev_share", "multi_label", "seed", "cuda_device", "overrides"]
    settings += ["force", "recover", "include_package"]
    result = fine_tune(
        args.model, files, args.serialization_dir, **{key: vars(args)[key] for key in settings}
    )

    def inside(name: str) -> str:
        return shlex.quote(os.path.join(args.serialization_dir, name))

    print(result)
    part = "test" if args.test else "dev"
    headline, score = next(iter(result.after[part].items()))
    if score <= result.before[part][headline]:
        print(f"The new model is no better on {part}. More labelled abstracts may help.")
    if headline != "word_f1":
        compared = (inside(f"{part}{ending}.jsonl") for ending in ("", "_before", "_after"))
        sets = ["--label-sets"] if headline == "set_f1" else []
        print("To test the difference:\n  allennlp compare", *compared, *sets)
    print(f"To use the new model:\n  allennlp predict {inside('model.tar.gz')} FILE")
