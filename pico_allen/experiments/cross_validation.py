"""Train a config on every fold of its data, or with several seeds on its own split."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.experiments import configs
from pico_allen.experiments.comparison import UNIT
from pico_allen.experiments.configs import Config
from pico_allen.experiments.folds import assign_folds
from pico_allen.experiments.overlap import SUMMARY, overlap_with_config
from pico_allen.experiments.pairing import (
    GoldAbstract,
    label_set,
    read_gold,
    read_predictions,
    tally_of,
)
from pico_allen.experiments.runs import PREDICTIONS, Run
from pico_allen.experiments.storage import VERSION, experiment_folder, write_json, write_jsonl
from pico_allen.experiments.summary import summarise, summary_tables
from pico_allen.experiments.tables import as_latex, as_markdown, percent
from pico_allen.experiments.workers import Workers
from pico_allen.files import PathLike, write_text
from pico_allen.record.terminal import say, warn
from pico_allen.text.scoring import Tally

GOLD = "gold.jsonl"


def _carry_out(runs: Sequence[Run], workers: Workers) -> None:
    if done := sum(run.is_done() for run in runs):
        say(f"{done} of {len(runs)} runs are already done")
    pending = [run for run in runs if not run.is_done()]
    device = runs[0].config["trainer"].get("cuda_device")
    with closing(workers.carry_out(pending, device)) as ended:
        for count, (run, failure) in enumerate(ended, done + 1):
            if failure:
                raise failure
            result = run.result()
            scores = "".join(
                f", dev {name} {percent(result['dev'][name])}"
                for name in ("sentence_f1", "span_f1")
                if name in result["dev"]
            )
            say(
                f"{run.name}: done ({count}/{len(runs)}), best epoch {result['best_epoch']}{scores}"
            )


def _finish(
    folder: Path,
    runs: Sequence[Run],
    facts: dict[str, Any],
    gold: Sequence[GoldAbstract],
    tested: Sequence[Sequence[int]],
) -> dict[str, Any]:
    """Write the summary. `tested` has, for each run, the positions in `gold` of its test set."""
    results = [{"name": run.name} | run.result() for run in runs]
    if runs[0].test_path:
        pooled, lines = Tally(), []
        for run, result, positions in zip(runs, results, tested, strict=True):
            part = [gold[position] for position in positions]
            tally = tally_of(part, read_predictions(run.folder / PREDICTIONS, part))
            result["test"] = tally.metrics()
            pooled.merge(tally)
            with open(run.folder / PREDICTIONS, encoding="utf-8") as file:
                lines += [(at, run.name, line) for at, line in zip(positions, file, strict=True)]
        repeats = len(lines) > len(gold)
        if not repeats:
            lines.sort()
        write_jsonl(
            folder / GOLD,
            (gold[at].abstract.record | ({UNIT: at} if repeats else {}) for at, _, _ in lines),
        )
        write_jsonl(folder / PREDICTIONS, (json.loads(line) | {"run": n} for _, n, line in lines))
        facts["pooled_test"] = pooled.metrics(label_set(gold))
    else:
        for name in (GOLD, PREDICTIONS):  # Left from earlier, they may cover other runs.
            (folder / name).unlink(missing_ok=True)
    summary = {"version": VERSION} | facts | summarise(results) | {"runs": results}
    tables = summary_tables(summary)
    write_text(folder / "summary.md", as_markdown(tables))
    write_text(folder / "summary.tex", as_latex(tables))
    write_json(folder / SUMMARY, summary)
    return summary


def cross_validate(
    config: Config,
    directory: PathLike,
    *,
    folds: int = 10,
    seed: int = 0,
    test: bool = True,
    keep_archives: bool = False,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """
    Pool the config's data and cut it into `folds` parts. Run k tests on part k, stops early on
    part k + 1, and trains on the rest. Returns what it writes to `summary.json`.
    """
    paths = [config[key] for key in configs.DATA_KEYS if config.get(key) is not None]
    if not all(isinstance(path, str) for path in paths):
        raise InputError("a config that mixes corpora cannot be cut into folds; use --seeds")
    if (config.get("vocabulary") or {}).get("type", "from_instances") != "from_instances":
        warn("the config brings a vocabulary of its own, which no fold's test part should shape")
    gold = [entry for path in dict.fromkeys(paths) for entry in read_gold(path)]
    parts = assign_folds([entry.abstract for entry in gold], folds, seed)
    records = [entry.abstract.record for entry in gold]
    checksum = hashlib.sha256(json.dumps(records).encode()).hexdigest()
    facts = {"protocol": "folds", "folds": folds, "seed": seed}
    settings = facts | {"config": configs.without_device(config), "data_checksum": checksum}
    with experiment_folder(directory, settings) as folder:
        runs = []
        for fold in range(folds):
            name = f"fold_{fold + 1:02d}"
            roles = {fold: "test", (fold + 1) % folds: "dev"}
            files = {r: folder / "data" / name / f"{r}.jsonl" for r in ("train", "dev", "test")}
            for role, path in files.items():
                if not path.exists():
                    pairs = zip(records, parts, strict=True)
                    write_jsonl(path, (r for r, part in pairs if roles.get(part, "train") == role))
            test_path = str(files["test"]) if test else None
            fold_config = configs.for_fold(config, label_set(gold), **files)
            runs.append(Run(name, folder / name, fold_config, test_path, keep_archives))
        _carry_out(runs, workers or Workers())
        tested = [[at for at, part in enumerate(parts) if part == fold] for fold in range(folds)]
        return _finish(folder, runs, facts, gold, tested)


def repeat_with_seeds(
    config: Config,
    directory: PathLike,
    *,
    seeds: int,
    test: bool = True,
    keep_archives: bool = False,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """Train on the config's own split with seeds 1 to `seeds`. Returns the summary."""
    if not config.get("validation_data_path"):
        raise InputError("the config needs a 'validation_data_path' to choose the best epoch")
    test_path = config.get("test_data_path") if test else None
    if test and not isinstance(test_path, str):
        raise InputError("the config needs one file as its 'test_data_path'; or pass --no-test")
    facts: dict[str, Any] = {"protocol": "seeds", "seeds": seeds}
    gold = read_gold(test_path) if test_path else []
    if gold:
        facts["train_test_overlap"] = overlap_with_config([g.abstract for g in gold], config)
    settings = {
        "protocol": "seeds",
        "config": configs.without_device(config),
        "data_checksum": configs.checksums(config),
    }
    with experiment_folder(directory, settings) as folder:
        runs = [
            Run(name, folder / name, configs.for_run(config, seed), test_path, keep_archives)
            for seed in range(1, seeds + 1)
            for name in [f"seed_{seed}"]
        ]
        _carry_out(runs, workers or Workers())
        return _finish(folder, runs, facts, gold, [range(len(gold))] * seeds)
