"""
Rebuild a bundled model, from the root of a checkout:

    PICO_DATA=FOLDER python -m pico_allen.pretrained.rebuild roles

It builds the corpus of structured abstracts, trains, calibrates on dev, and replaces the archive.
`roles` and `pico` share a first stage, which is trained unless FOLDER has it already.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from pico_allen.pretrained import NAMES, resolve


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--folder", type=Path, default=Path("runs"), help="where to train")
    parser.add_argument("--output-file", type=Path, help="write the archive here instead")
    parser.add_argument("--trained", action="store_true", help="FOLDER/NAME is trained already")
    args = parser.parse_args()

    if not args.trained:
        os.environ["PICO_RUNS"] = str(args.folder)
        if args.name != "phrases":
            _prepare_start(args.folder)
        _train(args.name, args.folder)
    _pack(args.folder / args.name, args.output_file or Path(resolve(args.name)))


def _prepare_start(folder: Path) -> None:
    source = Path(os.environ.get("PICO_DATA") or "data", "structured_abstracts/train.jsonl")
    for scheme in ("roles", "pico"):
        _run(
            "build-corpus", source, "--scheme", scheme, "--output-dir", folder / "corpora" / scheme
        )
    start = folder / "roles_start.tar.gz"
    if not start.exists():
        _train("roles_start", folder)
        _pack(folder / "roles_start", start)


def _train(name: str, folder: Path) -> None:
    _run("train", f"training_configs/bundled/{name}.jsonnet", "-s", folder / name, "--force")


def _pack(run: Path, target: Path) -> None:
    from pico_allen.pretrained.packing import pack

    print(f"wrote {target}, calibrated to {pack(run, target)}")


def _run(*arguments: object) -> None:
    command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
