"""
Our paired permutation test beside SciPy's vectorised one, on the same span counts.

    python benchmarks/permutation.py [--smoke]

10,000 permutations over 2,500 invented abstracts. The P-values are checked to agree. The last line
is all of `allennlp compare` after start-up: reading three files, both metrics, and the bootstrap.
"""

import argparse
import contextlib
import io
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.stats

from pico_allen.commands import compare
from pico_allen.experiments.significance import f1_of, permutation_test
from pico_allen.text.scoring import Tally

LABELS = ["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"]


def invent(abstracts: int) -> list[list[list[str]]]:
    """Gold labels, then those of two systems that get 10% and 9.5% of sentences at random."""
    generator = np.random.default_rng(0)
    gold = [
        np.sort(generator.integers(5, size=size)) for size in generator.integers(6, 18, abstracts)
    ]

    def system(noise: float) -> list[list[str]]:
        noisy = (
            np.where(generator.random(len(row)) < noise, generator.integers(5, size=len(row)), row)
            for row in gold
        )
        return [[LABELS[index] for index in row] for row in noisy]

    return [system(noise) for noise in (0, 0.1, 0.095)]


def span_counts(predicted: list[str], gold: list[str]) -> tuple[int, int]:
    tally = Tally()
    tally.add(predicted, [(label,) for label in gold])
    score = tally.span.micro()
    return score.correct, score.predicted + score.gold


def scipy_p_value(first: np.ndarray, second: np.ndarray, permutations: int) -> float:
    """SciPy swaps single numbers, so each abstract's two counts are packed into one."""

    def gap(one: np.ndarray, other: np.ndarray, axis: int) -> np.ndarray:
        scores = (
            f1_of(np.stack([(x >> 8).sum(axis), (x & 255).sum(axis)], -1)) for x in (one, other)
        )
        return abs(next(scores) - next(scores))

    packed = [counts[:, 0] << 8 | counts[:, 1] for counts in (first, second)]
    options = {"permutation_type": "samples", "alternative": "greater", "batch": 200, "rng": 0}
    return scipy.stats.permutation_test(packed, gap, n_resamples=permutations, **options).pvalue


def write_files(folder: Path, systems: list[list[list[str]]]) -> list[str]:
    sentence = "Patients in both groups were followed for twelve weeks, and their pain was scored."
    paths = [folder / f"{name}.jsonl" for name in ("gold", "first", "second")]
    for path, system in zip(paths, systems, strict=True):
        records = (
            {"id": number, "sentences": [sentence] * len(labels), "labels": labels}
            for number, labels in enumerate(system)
        )
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return [str(path) for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--smoke", action="store_true", help="one round, at a tiny size")
    abstracts, permutations, rounds = (
        (50, 500, 1) if parser.parse_args().smoke else (2500, 10_000, 3)
    )
    gold, *systems = invent(abstracts)
    first, second = (np.array(list(map(span_counts, system, gold))) for system in systems)
    with tempfile.TemporaryDirectory() as folder:
        command = argparse.ArgumentParser()
        compare.add_arguments(command)
        files = write_files(Path(folder), [gold, *systems])
        arguments = command.parse_args([*files, "--permutations", str(permutations)])
        jobs: dict[str, Callable[[], Any]] = {
            "ours": lambda: permutation_test(first, second, permutations=permutations).p_value,
            "scipy": lambda: scipy_p_value(first, second, permutations),
            "command": lambda: compare.run(arguments),
        }
        times: dict[str, list[float]] = {name: [] for name in jobs}
        results = {}
        for name in list(jobs) * rounds:
            with contextlib.redirect_stdout(io.StringIO()):
                started = time.perf_counter()
                results[name] = jobs[name]()
                times[name].append(time.perf_counter() - started)
    error = (2 * results["scipy"] * (1 - results["scipy"]) / permutations) ** 0.5
    if abs(results["ours"] - results["scipy"]) > 4 * error + 1 / permutations:
        raise SystemExit(f"the P-values differ: {results}")
    ours, peer, whole = (statistics.median(times[name]) for name in jobs)
    print(f"{permutations:,} permutations over {abstracts:,} abstracts, medians of {rounds}")
    print(f"ours   {ours:7.3f} s  p = {results['ours']:.4f}  ({peer / ours:.0f}x as fast)")
    print(f"SciPy  {peer:7.3f} s  p = {results['scipy']:.4f}")
    print(f"the whole command  {whole:.2f} s")


if __name__ == "__main__":
    main()
