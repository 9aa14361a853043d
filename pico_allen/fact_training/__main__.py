"""
Rebuild the linear models of the design, the sample size and the comparison:

    PICO_DATA=FOLDER python -m pico_allen.fact_training

They read the bundled models' labels, so rebuild them after those.
"""

from __future__ import annotations

import argparse
import os
import sys
from functools import cache
from pathlib import Path

from pico_allen.dataset_readers.held_out import HeldOut
from pico_allen.errors import InputError
from pico_allen.extraction.linear import WEIGHTS, bundled
from pico_allen.fact_training import comparison, design, sample_size
from pico_allen.fact_training.corpora import files_in, labelled
from pico_allen.fact_training.examples import Example
from pico_allen.predictors.labeller import Labeller

_TYPES, _SIZES = "study_types/train.jsonl", "pico_corpus/train.jsonl"
_ARMS, _BULK = "evidence_inference/train.jsonl", "bulk/part-0[01].jsonl.gz"


def rebuild(folder: Path, names: list[str]) -> None:
    """Replace the weights of the models with these names."""
    held_out = HeldOut([str(path) for path in files_in(folder, "*/dev.jsonl", "*/test*.jsonl")])

    @cache
    def read(pattern: str) -> list[Example]:
        models = Labeller(None if pattern == _ARMS else "roles")
        # The bulk abstracts are in no other corpus.
        kept_out = None if pattern == _BULK else held_out
        examples = list(labelled(files_in(folder, pattern), models, kept_out))
        print(f"{pattern}: {len(examples)} abstracts", flush=True)
        return examples

    recipes = {
        "sample_size": lambda: sample_size.train(read(_SIZES), read(_ARMS) + read(_TYPES)),
        # This one reads the arms, which depend on the sample size.
        "comparison": lambda: comparison.train(read(_ARMS)),
        "design": lambda: design.train(read(_TYPES), read(_BULK)),
    }
    for name, train in recipes.items():
        if name in names:
            train().save(WEIGHTS / f"{name}.npz")
            bundled.cache_clear()
            print(f"wrote {WEIGHTS / name}.npz", flush=True)


def main() -> None:
    names = ["sample_size", "comparison", "design"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    try:
        rebuild(Path(os.environ.get("PICO_DATA") or "data"), parser.parse_args().only)
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
