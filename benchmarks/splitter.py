"""
Speed and accuracy of the sentence splitter, beside a one-line regex and any installed peers
(`pip install pysbd sentencex`).

Accuracy is on hard cases, and on the boundaries of corpora whose sentences are joined again.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract

Splitter = Callable[[str], Sequence[str]]

ROOT = Path(__file__).parents[1]
CORPORA = ("biorc800/dev.jsonl", "csabstruct/dev.jsonl", "headed_roles/dev.txt")
SLOW_PEER_SHARE = 20


def ours(text: str) -> list[str]:
    return [text[sentence[0] : sentence[1]] for sentence in Abstract.from_record(text).sentences]


def splitters() -> dict[str, Splitter]:
    found: dict[str, Splitter] = {"pico_allen": ours}
    found["regex"] = re.compile(r"(?<=[.!?])\s+(?=[A-Z])").split
    with suppress(ImportError):
        import sentencex

        found["sentencex"] = lambda text: sentencex.segment("en", text)
    with suppress(ImportError):
        import pysbd

        found["pysbd"] = pysbd.Segmenter(language="en").segment
    return found


def boundaries(sentences: Sequence[str]) -> set[int]:
    """Inner boundaries, counted in characters other than white space."""
    ends = sorted(set(accumulate(len("".join(sentence.split())) for sentence in sentences)))
    return set(ends[:-1]) - {0}


def boundary_scores(split: Splitter, abstracts: Sequence[Abstract]) -> str:
    right = predicted = wanted = 0
    for abstract in abstracts:
        gold, found = (
            boundaries(abstract.to_record()["sentences"]),
            boundaries(split(abstract.text)),
        )
        right, predicted, wanted = (
            right + len(gold & found),
            predicted + len(found),
            wanted + len(gold),
        )
    return f"P {right / predicted:.1%} R {right / wanted:.1%}"


def rates(systems: dict[str, Splitter], texts: list[str], rounds: int) -> dict[str, float]:
    """The best of interleaved rounds, in abstracts a second of CPU time."""
    best = dict.fromkeys(systems, 0.0)
    for _ in range(rounds):
        for name, split in systems.items():
            sample = texts[::SLOW_PEER_SHARE] if name == "pysbd" else texts
            start = time.process_time()
            for text in sample:
                split(text)
            best[name] = max(best[name], len(sample) / max(time.process_time() - start, 1e-9))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("PICO_DATA"), help="PICO_DATA")
    parser.add_argument("--cases", type=Path, help="JSONL of hard cases: text and sentences")
    parser.add_argument("--smoke", action="store_true", help="a tiny run on the fixtures")
    args = parser.parse_args()
    if args.data is None and not args.smoke:
        parser.error("set PICO_DATA, or give --data or --smoke")
    data = ROOT / "fixtures/corpora" if args.smoke else args.data

    systems = splitters()
    texts = [a.text for a, _ in islice(read_corpus(data / "unlabelled/abstracts.jsonl"), 4000)]
    speeds = rates(systems, texts, rounds=1 if args.smoke else 5)
    print(f"Speed on {len(texts):,} abstracts (ours also finds headings and boilerplate)")
    for name, rate in speeds.items():
        print(f"  {name:12}{rate:10,.0f} a second; ours is {speeds['pico_allen'] / rate:.2f}x")
    if args.cases:
        cases = [json.loads(line) for line in args.cases.read_text(encoding="utf-8").splitlines()]
        print(f"Exactly right, of {len(cases)} hard cases")
        for name, split in systems.items():
            right = sum(boundaries(split(c["text"])) == boundaries(c["sentences"]) for c in cases)
            print(f"  {name:12}{right / len(cases):.1%}")
    for corpus in CORPORA:
        abstracts = [abstract for abstract, _ in read_corpus(data / corpus)]
        print(f"Boundaries of {corpus}")
        for name, split in systems.items():
            print(f"  {name:12}{boundary_scores(split, abstracts)}")


if __name__ == "__main__":
    main()
