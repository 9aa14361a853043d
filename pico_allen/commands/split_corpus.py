"""
Split a labelled corpus into train, dev and test, and report its labels and any overlap.

Without --output-dir nothing is written: each file is taken for one split, and they are checked.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pico_allen.errors import InputError
from pico_allen.files import refuse_to_overwrite, whole_file

if TYPE_CHECKING:
    from pico_allen.text.abstract import Abstract

_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV, TSV, Excel, CoNLL, JSONL or a corpus's text"
    )
    parser.add_argument("-o", "--output-dir", metavar="DIR", help="where to write the splits")
    for part in ("dev", "test"):
        parser.add_argument(
            f"--{part}-share", type=float, default=0.1, metavar="SHARE", help="(default: 0.1)"
        )


def run(args: argparse.Namespace) -> None:
    from pico_allen.corpora.splitting import split
    from pico_allen.corpora.summary import summarise

    shares = {"dev": args.dev_share, "test": args.test_share}
    if not (min(shares.values()) >= 0 and sum(shares.values()) < 1):
        raise InputError("--dev-share and --test-share must be at least 0, and sum to less than 1")
    parts = {file: _read(file) for file in args.files}
    if args.output_dir:
        parts = split([each for abstracts in parts.values() for each in abstracts], shares)
        if not all(parts.values()):
            raise InputError(
                f"has too few different abstracts for {len(parts)} splits", args.files[0]
            )
    summary = summarise(parts)
    if args.output_dir:
        _write(parts, summary, Path(args.output_dir), args.files)
        print(f"Wrote {', '.join(f'{name}.jsonl' for name in parts)} to {args.output_dir}.\n")
    _print(summary)


def _read(file: str) -> list[Abstract]:
    from pico_allen.corpora.summary import labels_in
    from pico_allen.formats.readers.corpus import read_corpus

    abstracts = []
    for abstract, place in read_corpus(file):
        try:
            labels_in(abstract)
        except InputError as error:
            raise error.at(file, place) from None
        abstracts.append(abstract)
    return abstracts


def _write(
    parts: dict[str, list[Abstract]], summary: dict[str, Any], folder: Path, inputs: list[str]
) -> None:
    texts = {
        f"{name}.jsonl": "".join(json.dumps(each.record) + "\n" for each in abstracts)
        for name, abstracts in parts.items()
    }
    for stale in {"dev.jsonl", "test.jsonl"} - texts.keys():
        if (folder / stale).exists():
            raise InputError("would overlap the new splits; remove it first", str(folder / stale))
    with ExitStack() as stack:
        for name, text in (texts | {"report.json": json.dumps(summary, indent=2) + "\n"}).items():
            refuse_to_overwrite(folder / name, inputs)
            stack.enter_context(whole_file(folder / name)).write_text(text, encoding="utf-8")


def _print(summary: dict[str, Any]) -> None:
    from pico_allen.experiments.tables import Table
    from pico_allen.text.label_spelling import usual_spellings

    parts = summary["parts"]
    totals = sum((Counter(part["labels"]) for part in parts.values()), Counter[str]())
    titles = {"abstracts": "abstracts", "copies": "of which copies", "sentences": "sentences"}
    titles["unlabelled"] = "of which unlabelled"
    rows = [
        [title, *(f"{part[key]:,}" for part in parts.values())] for key, title in titles.items()
    ]
    for label in totals:
        rows.append([label, *(f"{part['labels'].get(label, 0):,}" for part in parts.values())])
    print(Table("Sizes, and uses of each label.", ["", *parts], rows).markdown())
    for label, usual in usual_spellings(totals).items():
        if label != usual:
            print(f"{label!r} looks like another spelling of {usual!r}.")
    for name, part in parts.items():
        if missing := [label for label in totals if label not in part["labels"]]:
            print(f"{name} has no {', '.join(missing)}.")
    for pair in summary["overlap"]:
        names = pair["abstracts"]
        shown = ", ".join(names[:_SHOWN]) + ", ..." * (len(names) > _SHOWN)
        print(f"{len(names):,} abstracts of {pair['second']} are also in {pair['first']}: {shown}")
    if len(parts) > 1 and not summary["overlap"]:
        print("No abstract is in two splits.")
