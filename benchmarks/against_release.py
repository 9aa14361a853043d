"""
`label` and `predict roles` in this checkout against another, such as the last release's.

The two take turns on one thread, and their least CPU times are compared, so a busy machine serves.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from label import EXPORT, write_copies

import pico_allen

HERE = Path(__file__).resolve().parents[1]
# A child's peak memory starts from its parent's, so this process imports no torch.
_RUN = "from pico_allen.commands.main import run; run()"


def measure(checkout: Path, folder: Path, *arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak MB of one command."""
    paths = os.pathsep.join(map(str, (checkout, checkout / "upstream/unpacked")))
    process = subprocess.Popen(
        [sys.executable, "-c", _RUN, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"},
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"allennlp {arguments[0]} failed in {checkout}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    names = ["workbook", "roles", "large"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="after `python upstream/carry.py` in it")
    parser.add_argument("--export", type=Path, default=EXPORT)
    parser.add_argument("--copies", type=int, default=10, help="the size of the large job")
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--rounds", type=int, default=3, help="how many turns each takes")
    parser.add_argument("--smoke", action="store_true", help="a few records, to see that it runs")
    args = parser.parse_args()

    records = list(islice(pico_allen.read(args.export), 4 if args.smoke else None))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once = write_copies(records, 1, folder / "once.jsonl")
        many = write_copies(records, args.copies, folder / "many.jsonl")
        export = once if args.smoke else args.export.resolve()
        jobs = {
            "workbook": ("label", export, "--output-file", "out.xlsx", "--workers", 1),
            "roles": ("predict", "roles", once, "--output-file", "out.jsonl"),
            "large": ("label", many, "--output-file", "out.jsonl", "--workers", 1),
        }
        for job in args.jobs:
            rounds = [
                [measure(each, folder, *jobs[job]) for each in (args.checkout.resolve(), HERE)]
                for _ in range(1 if args.smoke else args.rounds)
            ]
            (before, old_peak), (now, peak) = map(min, zip(*rounds, strict=True))
            print(
                f"{job:9}{before:7.1f} s and {old_peak:.0f} MB there, {now:.1f} s and "
                f"{peak:.0f} MB here: {before / now:.2f}x as fast",
                flush=True,
            )


if __name__ == "__main__":
    main()
