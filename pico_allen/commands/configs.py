"""
List the training configs that come with the package, or copy one out for editing.

A name such as nicta/light works wherever a config file does.
"""

from __future__ import annotations

import argparse
import json
import os

from pico_allen import shipped_configs
from pico_allen.errors import InputError
from pico_allen.files import write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the config to print or copy")
    parser.add_argument("--output-file", metavar="FILE", help="write here, not to standard output")
    parser.add_argument(
        "--expand", action="store_true", help="give every setting as plain JSON, with no imports"
    )


def run(args: argparse.Namespace) -> None:
    if args.name is None and (args.output_file or args.expand):
        raise InputError("name the config to copy; `allennlp configs` lists them")
    if args.name is None:
        for name in shipped_configs.names():
            print(f"{name:36}{shipped_configs.description(name)}".rstrip())
        return
    text = shipped_configs.portable_source(args.name)
    if args.expand:
        from pico_allen.experiments.configs import load_jsonnet

        config = load_jsonnet(shipped_configs.FOLDER / f"{args.name}.jsonnet")
        text = json.dumps(config, indent=2) + "\n"
    if not args.output_file:
        print(text, end="")
    elif os.path.isfile(args.output_file):
        raise InputError("exists, and may hold your edits; choose another name", args.output_file)
    else:
        write_text(args.output_file, text)
