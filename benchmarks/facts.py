"""How often the design, the sample size and the first intervention and comparator are right."""

from __future__ import annotations

import argparse
import os
import time
from pathlib import Path

from pico_allen.dataset_readers.answers import agreement
from pico_allen.extraction import Facts
from pico_allen.extraction.design_features import OTHER, family_of
from pico_allen.fact_training.corpora import files_in, labelled
from pico_allen.fact_training.examples import Example
from pico_allen.predictors.labeller import Labeller

DATA = Path(os.environ.get("PICO_DATA") or Path(__file__).resolve().parents[2] / "shared/data")


def show(name: str, marks: list[bool]) -> None:
    print(f"{name:66}{sum(marks):4} of {len(marks):3}  {sum(marks) / max(len(marks), 1):6.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    split = parser.parse_args().split
    models, seconds, count = Labeller(), 0.0, 0

    def read(name: str) -> list[Example]:
        nonlocal seconds, count
        examples = list(labelled(files_in(DATA, f"{name}.jsonl"), models))
        start = time.process_time()
        Facts().annotate([each.document for each in examples])
        seconds, count = seconds + time.process_time() - start, count + len(examples)
        return examples

    pairs = [
        (each.family, family_of(each.document.value_of("design")))
        for each in read(f"study_types/{split}")
    ]
    show(f"design, study_types {split}", [gold == ours for gold, ours in pairs])
    show("  less the class Remaining", [gold == ours for gold, ours in pairs if gold != OTHER])
    show(
        "  where we name one of its classes",
        [gold == ours for gold, ours in pairs if ours != OTHER],
    )

    stated = [each for each in read(f"pico_corpus/{split}") if each.sizes]
    sizes = [(each.document.value_of("sample_size"), each.sizes) for each in stated]
    show(f"sample size, pico_corpus {split}", [ours in gold for ours, gold in sizes])
    show("  of those filled", [ours in gold for ours, gold in sizes if ours])

    trials = read("evidence_inference/dev")
    for kind in ("intervention", "comparator"):
        firsts = [(each.document.value_of(kind), getattr(each, f"{kind}s")) for each in trials]
        marks = [agreement(ours or "", theirs) >= 0.5 for ours, theirs in firsts]
        show(f"first {kind}, evidence_inference dev", marks)
    print(f"facts take {1000 * seconds / count:.1f} ms of processor time an abstract")


if __name__ == "__main__":
    main()
