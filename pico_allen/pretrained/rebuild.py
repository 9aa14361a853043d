"""
Rebuild the bundled models, from the root of a checkout:

    PICO_DATA=DATA python -m pico_allen.pretrained.rebuild

It builds the corpora of structured abstracts, trains each model's two stages, calibrates on dev,
and replaces the archives. A stage that FOLDER already has is kept, so a stopped run goes on.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from pico_allen.pretrained import NAMES, resolve

_FIRST_STAGES = {"roles": "roles_start", "pico": "roles_start", "phrases": "phrases_start"}
# Training has more abstracts that lack their conclusions or their opening than real life has.
# These log odds, chosen on dev, make up for some of that.
_ADDITIONS = {
    "roles": {
        ("decoder.feedforward.output.bias", "CONCLUSIONS"): 0.3,
        ("decoder.transitions.start", "RESULTS"): -1.0,
    }
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=[*NAMES, "all"], nargs="?", default="all")
    parser.add_argument("--folder", type=Path, default=Path("runs"), help="where to train")
    parser.add_argument("--output-file", type=Path, help="write one model's archive here instead")
    parser.add_argument("--trained", action="store_true", help="FOLDER/NAME is trained already")
    args = parser.parse_args()
    if args.output_file and args.name == "all":
        parser.error("--output-file needs the name of one model")

    os.environ["PICO_RUNS"] = str(args.folder)
    for name in NAMES if args.name == "all" else [args.name]:
        if not args.trained:
            if name != "phrases":
                _build_corpus("roles", args.folder)
                _build_corpus(name, args.folder)
            _train(_FIRST_STAGES[name], args.folder)
            _train(name, args.folder)
        _pack(args.folder / name, args.output_file or Path(resolve(name)))


def _build_corpus(scheme: str, folder: Path) -> None:
    data, target = Path(os.environ.get("PICO_DATA") or "data"), folder / "corpora" / scheme
    sources = [data / "structured_abstracts/train.jsonl", *sorted(data.glob("bulk/*.jsonl*"))]
    if not (target / "report.json").exists():
        _run("build-corpus", *sources, "--scheme", scheme, "--output-dir", target)


def _train(stage: str, folder: Path) -> None:
    if (folder / stage / "model.tar.gz").exists():
        print(f"keeping {folder / stage}; delete it to train it again")
    else:
        _run("train", f"training_configs/bundled/{stage}.jsonnet", "-s", folder / stage, "--force")


def _pack(run: Path, target: Path) -> None:
    from pico_allen.pretrained.packing import pack

    print(f"wrote {target}, calibrated to {pack(run, target, _ADDITIONS.get(run.name))}")


def _run(*arguments: object) -> None:
    command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
