"""`allennlp predict` with each bundled model, start-up included, against one pass of BERT."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from bert_baseline import abstracts_per_second
from whole_command import measure

from pico_allen.pipeline.ingest import read_abstracts
from pico_allen.pretrained import NAMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", default="../shared/data/unlabelled/abstracts.jsonl")
    parser.add_argument("--models", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--copies", type=int, default=10, help="for the first model's large job")
    args = parser.parse_args()
    abstracts = list(read_abstracts(args.input))

    with tempfile.TemporaryDirectory() as folder:
        output = ["--output-file", Path(folder, "out.jsonl")]
        baselines, runs = [abstracts_per_second(abstracts)], {}
        for name in args.models:
            runs[name] = measure("predict", name, args.input, *output)
        baselines.append(abstracts_per_second(abstracts))
        baseline = statistics.median(baselines)
        print(f"{len(abstracts)} abstracts, {os.cpu_count()} cores; BERT: {baseline:.2f} a second")
        for name, (seconds, memory) in runs.items():
            rate = len(abstracts) / seconds
            print(f"{name}: {rate:.0f} a second, {rate / baseline:.0f}x BERT, {memory:.0f} MB")
        if args.copies > 1:
            large, name = Path(folder, "large.jsonl"), args.models[0]
            large.write_bytes((Path(args.input).read_bytes().rstrip() + b"\n") * args.copies)
            seconds, memory = measure("predict", name, large, *output)
            print(
                f"{name} at {args.copies}x the input: {seconds / runs[name][0]:.1f}x the time, "
                f"{memory / runs[name][1]:.2f}x the memory"
            )


if __name__ == "__main__":
    main()
