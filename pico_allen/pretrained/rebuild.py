"""
Rebuild the bundled models, from the root of a checkout:

    PICO_DATA=DATA python -m pico_allen.pretrained.rebuild

It builds the corpora, trains every stage, calibrates on dev, and replaces the archives. A stage
that FOLDER already has is kept, so a stopped run goes on.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pico_allen.files import whole_file
from pico_allen.pretrained import NAMES, resolve
from pico_allen.streams import open_text

_TRIAL = re.compile("andomi[sz]ed|andomly (?:assigned|allocated|divided)|placebo")
# Training has more abstracts that lack their conclusions or their opening than real life has.
# These log odds, chosen on dev, make up for some of that.
_ADDITIONS = {
    "roles": {
        ("decoder.feedforward.output.bias", "CONCLUSIONS"): 0.45,
        ("decoder.transitions.start", "RESULTS"): -1.5,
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
    names = NAMES if args.name == "all" else [args.name]
    if not args.trained:
        # The two chains have no stage in common, and networks this small gain little by threads.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        with ThreadPoolExecutor() as pool:
            chains = (_train_sentence_models, _train_phrase_model)
            for job in [pool.submit(chain, names, args.folder) for chain in chains]:
                job.result()
    for name in names:
        _pack(args.folder / name, args.output_file or Path(resolve(name)))


def _train_sentence_models(names: Sequence[str], folder: Path) -> None:
    if not (names := [name for name in names if name != "phrases"]):
        return
    for scheme in dict.fromkeys(["roles", *names]):
        if not ((target := folder / "corpora" / scheme) / "report.json").exists():
            _run("build-corpus", *_plain_sources(), "--scheme", scheme, "--output-dir", target)
    for stage in ("sentences_start", "sentences", *names):
        _train(stage, folder)


def _train_phrase_model(names: Sequence[str], folder: Path) -> None:
    if "phrases" not in names:
        return
    _train("phrases_start", folder)
    trials, marked = (folder / "corpora" / f"{name}.jsonl" for name in ("trials", "marked_trials"))
    if not marked.exists():
        trials.parent.mkdir(exist_ok=True)
        with whole_file(trials) as scratch, scratch.open("w", encoding="utf-8") as file:
            for source in _plain_sources():
                with open_text(source) as lines:
                    file.writelines(filter(_TRIAL.search, lines))
        _run("predict", folder / "phrases_start/model.tar.gz", trials, "--output-file", marked)
    _train("phrases", folder)


def _plain_sources() -> list[Path]:
    """The JSON Lines files of abstracts that have no labels but their headings."""
    data = Path(os.environ.get("PICO_DATA") or "data")
    return [data / "structured_abstracts/train.jsonl", *sorted(data.glob("bulk/*.jsonl*"))]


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
