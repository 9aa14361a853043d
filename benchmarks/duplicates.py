"""
Measures the rule for duplicates.

    python benchmarks/duplicates.py score FOLDER     # each NAME.csv, against NAME.groups.json
    python benchmarks/duplicates.py scale --records 100000 [--review]

`NAME.groups.json` gives each record's study, by the record's `id`. Times are CPU seconds, and
leave out the models.
"""

from __future__ import annotations

import argparse
import json
import random
import resource
import string
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import pico_allen
from pico_allen.pipeline.duplicates import Duplicates
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter

KINDS = ("distinct", "one DOI", "one title", "one title and author", "one record")


def score(folder: Path, orders: int) -> None:
    """Print each set's counts in file order, and the totals in other orders too."""
    totals = [[0, 0, 0] for _ in range(orders)]
    print("set\trecords\trepeats\tfound\twrongly merged\tstudies lost\tunsure")
    for path in sorted(folder.glob("*.csv")):
        groups = json.loads(path.with_suffix(".groups.json").read_text())
        records = list(pico_allen.read(path, on_warning=lambda _: None))
        repeats = len(records) - len(set(groups.values()))
        for order, total in enumerate(totals):
            found = wrong = unsure = 0
            kept = set()
            for document in marked(map(Document.from_json, records), drop=False):
                group = groups[document.citation.id]
                if original := document.duplicate_of:
                    found += groups[original.id] == group
                    wrong += groups[original.id] != group
                else:
                    kept.add(group)
                unsure += len(document.other_copies)
            lost = len(set(groups.values()) - kept)
            total[:] = map(sum, zip(total, (repeats, found, lost), strict=True))
            if not order:
                print(path.stem, len(records), repeats, found, wrong, lost, unsure, sep="\t")
            random.Random(order).shuffle(records)
    for order, (repeats, found, lost) in enumerate(totals):
        name = f"shuffle {order}" if order else "file order"
        print(f"{name}: {found} of {repeats} found ({found / repeats:.2%}), {lost} lost")


def marked(documents: Iterable[Document], drop: bool) -> Iterator[Any]:
    return Duplicates().marked(documents, Reporter(), drop)


def invented(count: int, kind: str) -> Iterator[Document]:
    """Labelled records. Every fifth repeats another, and a tenth share what `kind` names."""
    rng = random.Random(0)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 10))) for _ in range(20_000)
    ]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    earlier: list[dict[str, Any]] = []
    for number in range(count):
        abstract = " ".join(rng.choices(words, cum_weights=zipf, k=200))
        record = {
            "title": " ".join(rng.choices(words, k=12)),
            "authors": [f"{name.title()}, A." for name in rng.choices(words, k=5)],
            "year": rng.randint(1990, 2025),
            "journal": " ".join(rng.choices(words[:50], k=2)),
            "volume": str(rng.randint(1, 90)),
            "pages": f"{(page := rng.randint(1, 3000))}-{page + 8}",
            "doi": f"10.1000/{number}",
            "abstract": abstract,
            "offsets": [[0, len(abstract)]],
            "labels": ["METHODS"],
            "models": {"roles": "0" * 64},
            "facts": [],
        }
        if number % 5 == 4:
            record = rng.choice(earlier) | {"doi": ""}
        elif number % 10 == 5 and kind != "distinct":
            shared = {"one DOI": ["doi"], "one title": ["title"], "one record": record}
            keys = shared.get(kind, ["title", "authors"])
            record |= {key: earlier[0][key] for key in keys}
        elif len(earlier) < 5000:
            earlier.append(record)
        yield Document(record | {"id": number})


def timed(documents: Iterator[Document], seconds: list[float]) -> Iterator[Document]:
    """Pass documents on, and note how long each took to make."""
    start = time.process_time()
    for document in documents:
        seconds.append(time.process_time() - start)
        yield document
        start = time.process_time()


def scale(count: int, kinds: list[str], review: bool) -> None:
    """Print the time for a tenth of the records and for all, less that of inventing them."""
    print("shared by a tenth\trecords\tstudies\tseconds\tpeak MB")
    for kind in kinds:
        for size in (count // 10, count):
            inventing: list[float] = []
            documents = timed(invented(size, kind), inventing)
            start = time.process_time()
            if review:
                with (
                    tempfile.TemporaryDirectory() as folder,
                    pico_allen.Review(Path(folder, "review.db"), create=True) as opened,
                ):
                    opened.add(documents)
                    studies = len(opened)
            else:
                studies = sum(1 for _ in marked(documents, drop=True))
            seconds = time.process_time() - start - sum(inventing)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(kind, size, studies, f"{seconds:.1f}", peak, sep="\t", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    scoring = commands.add_parser("score")
    scoring.add_argument("folder", type=Path)
    scoring.add_argument("--orders", type=int, default=4)
    scaling = commands.add_parser("scale")
    scaling.add_argument("--records", type=int, default=100_000)
    scaling.add_argument("--kind", choices=KINDS, action="append")
    scaling.add_argument("--review", action="store_true", help="store and index the records too")
    args = parser.parse_args()
    if args.command == "score":
        score(args.folder, args.orders)
    else:
        scale(args.records, args.kind or list(KINDS), args.review)


if __name__ == "__main__":
    main()
