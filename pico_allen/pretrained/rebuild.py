"""
Rebuild a bundled model, from the root of a checkout:

    PICO_DATA=FOLDER python -m pico_allen.pretrained.rebuild roles

It builds the corpus of structured abstracts, trains, calibrates on dev, and replaces the archive.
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

    run = args.folder / args.name
    if not args.trained:
        built = args.folder / "corpora"
        os.environ["PICO_BUILT"] = str(built)
        if args.name != "phrases":
            source = Path(os.environ.get("PICO_DATA") or "data", "structured_abstracts/train.jsonl")
            _run("build-corpus", source, "--scheme", args.name, "--output-dir", built / args.name)
        _run("train", f"training_configs/bundled/{args.name}.jsonnet", "-s", run, "--force")

    from pico_allen.pretrained.packing import pack

    target = args.output_file or Path(resolve(args.name))
    print(f"wrote {target}, calibrated to {pack(run, target)}")


def _run(*arguments: object) -> None:
    command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
