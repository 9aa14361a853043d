"""
The speed and memory of the whole `allennlp label` command, start-up included.

It makes a workbook of one export, and JSONL of that export once and ten times over. The BERT
baseline is timed on the same export between the runs.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from bert_baseline import abstracts_per_second
from whole_command import measure

import pico_allen
from pico_allen.text.abstract import Abstract

EXPORT = Path(__file__).resolve().parents[2] / "shared/exports/screening_nagtegaal_2019.csv"


def write_copies(records: list[dict], copies: int, path: Path) -> Path:
    """Each copy has titles of its own, so that none is a duplicate and all must be remembered."""
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for record in records:
                print(json.dumps(record | {"title": f"{record.get('title')} {copy}"}), file=file)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--export", type=Path, default=EXPORT)
    parser.add_argument("--copies", type=int, default=10, help="the size of the large job")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--smoke", action="store_true", help="a few records, to see that it runs")
    args = parser.parse_args()

    records = list(islice(pico_allen.read(args.export), 4 if args.smoke else None))
    with_text = [record for record in records if record.get("abstract")]
    abstracts = [Abstract.from_record(record) for record in with_text]

    baselines: list[float] = []
    runs = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once = write_copies(records, 1, folder / "once.jsonl")
        jobs = {
            "workbook": (once if args.smoke else args.export, "xlsx", 1),
            "JSONL": (once, "jsonl", 1),
            "large JSONL": (
                write_copies(records, args.copies, folder / "many"),
                "jsonl",
                args.copies,
            ),
        }
        for job, (source, extension, copies) in jobs.items():
            if not (args.smoke and baselines):
                baselines.append(abstracts_per_second(abstracts, sample=1 if args.smoke else 12))
            flags = ("--output-file", folder / f"out.{extension}", "--workers", args.workers)
            seconds, memory = measure("label", source, *flags)
            runs[job] = (copies * len(with_text), seconds, memory)

    baseline = median(baselines)
    print(f"{args.export.name}, {os.cpu_count()} cores; BERT baseline {baseline:.2f} abstracts/s")
    for job, (count, seconds, memory) in runs.items():
        ratio = count / seconds / baseline
        print(f"{job:12}{count:7} abstracts {seconds:7.1f} s {memory:6.0f} MB {ratio:6.1f}x BERT")
    small, large = runs["JSONL"], runs["large JSONL"]
    print(
        f"{args.copies}x the records: {large[1] / small[1]:.2f}x the time, "
        f"{large[2] / small[2]:.2f}x the memory"
    )
    if large[1] > 1.5 * small[1]:
        rate = (large[0] - small[0]) / (large[1] - small[1])
        print(f"without start-up: {rate:.0f} abstracts/s, {rate / baseline:.1f}x BERT")


if __name__ == "__main__":
    main()
