"""
Start-up: `allennlp predict` on one abstract, against `python -c "import torch"`.

    python benchmarks/startup.py [ARCHIVE] [--rounds 7] [--smoke]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ABSTRACT = (
    "We asked whether a daily walk eases back pain. Forty adults were randomised to walking or "
    "to usual care for six weeks. Pain fell more with walking. A daily walk may help."
)
BASELINE = "import torch"


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """The wall-clock and processor seconds of one run."""
    start, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds, after = time.perf_counter() - start, os.times()
    processor = after.children_user + after.children_system
    return seconds, processor - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", nargs="?", default="roles", help="a path or a bundled name")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--smoke", action="store_true", help="one round, with no warm-up")
    args = parser.parse_args()
    archive = os.path.abspath(args.archive) if os.path.exists(args.archive) else args.archive
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    allennlp = [sys.executable, "-m", "allennlp"]
    commands = {
        BASELINE: [sys.executable, "-c", BASELINE],
        "allennlp predict": [*allennlp, "predict", archive, "one.jsonl"],
        "allennlp --help": [*allennlp, "--help"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.jsonl").write_text(json.dumps({"abstract": ABSTRACT}) + "\n")
        rounds = [
            {name: measure(command, folder) for name, command in commands.items()}
            for _ in range(1 if args.smoke else args.rounds + 1)
        ]
    rounds = rounds[1:] or rounds  # The first fills the disk and bytecode caches.
    medians = {
        name: [statistics.median(each[name][clock] for each in rounds) for clock in (0, 1)]
        for name in commands
    }
    print(f"{'median of ' + str(len(rounds)):18}{'wall':>8}{'ratio':>7}{'CPU':>8}{'ratio':>7}")
    for name, seconds in medians.items():
        pairs = zip(seconds, medians[BASELINE], strict=True)
        print(f"{name:18}" + "".join(f"{own:7.2f}s{own / base:7.2f}" for own, base in pairs))


if __name__ == "__main__":
    main()
