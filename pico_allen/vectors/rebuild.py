"""
Rebuild the bundled word vectors:

    PICO_DATA=FOLDER python -m pico_allen.vectors.rebuild

It trains on the corpora's training text, less every abstract that anything is scored on.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from pico_allen.vectors.table import BUNDLED_FILE

TRAINED_ON = (
    "bulk/part-*.jsonl.gz",
    "unlabelled/abstracts.jsonl",
    "structured_abstracts/train.jsonl",
    "ebm_nlp/train.jsonl",
    "evidence_inference/train.jsonl",
    "study_types/train.jsonl",
    "pico_corpus/train.jsonl",
    "trialsieve/train.jsonl",
    "csabstruct/train.jsonl",
)
# structured_abstracts' dev and test files cover those of the two headed corpora. In ten folds,
# all of NICTA is test data, and the bundled models use part of BIORC800's training file as dev
# data. The last three have no split, and serve only for scoring.
KEPT_OUT = (
    "*/dev.jsonl",
    "*/test*.jsonl",
    "nicta_piboso/*.txt",
    "biorc800/train.jsonl",
    "duplicates/diabetes.csv",
    "outcomes/*.jsonl",
    "screening/*.jsonl.gz",
)


def _files(folder: Path, patterns: Iterable[str]) -> list[str]:
    files: list[str] = []
    for pattern in patterns:
        if not (found := sorted(folder.glob(pattern))):
            sys.exit(f"error: {folder}: has no {pattern}; set PICO_DATA to the folder of corpora")
        files += map(str, found)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--output-file", default=str(BUNDLED_FILE), help="write them here instead")
    output = parser.parse_args().output_file
    folder = Path(os.environ.get("PICO_DATA") or "data")
    files, kept_out = _files(folder, TRAINED_ON), _files(folder, KEPT_OUT)
    arguments = ["train-vectors", *files, "--output-file", output, "--exclude", *kept_out]
    sys.exit(subprocess.run([sys.executable, "-m", "allennlp", *arguments], check=False).returncode)


if __name__ == "__main__":
    main()
