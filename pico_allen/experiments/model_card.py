"""An archive's model card, as Markdown."""

import hashlib
from pathlib import Path
from typing import Any

from allennlp.common.file_utils import cached_path

from pico_allen import pretrained
from pico_allen.archives import container, provenance
from pico_allen.errors import InputError
from pico_allen.experiments.tables import Table, as_markdown, percent
from pico_allen.scratch import temporary_directory

_SLOTS = ("embedder", "sentence_encoder", "encoder", "contextualizer", "decoder")


def describe(archive: str) -> dict[str, Any]:
    """What an archive or a training folder says of itself. No model is built."""
    path = Path(cached_path(pretrained.resolve(archive)))
    try:
        if path.is_dir():
            return _described(path) | provenance.of_run(path)
        with temporary_directory() as scratch, path.open("rb") as file:
            container.extract(path, Path(scratch))
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
            return {"sha256": checksum} | _described(Path(scratch))
    except InputError as error:
        raise error.at(archive) from None


def _described(folder: Path) -> dict[str, Any]:
    container.read_manifest(folder)
    model = container.read_json(folder / "config.json").get("model")
    model = model if isinstance(model, dict) else {"type": model}
    labels, record = folder / "vocabulary/labels.txt", folder / provenance.NAME
    parts = {slot: _kind(model[slot]) for slot in _SLOTS if model.get(slot)}
    return {
        "model": {"type": model.get("type")} | parts,
        "labels": labels.read_text(encoding="utf-8").splitlines() if labels.is_file() else [],
    } | (container.read_json(record) if record.exists() else {})


def _kind(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    if isinstance(part.get("token_embedders"), dict):
        return " and ".join(map(_kind, part["token_embedders"].values()))
    detail = part.get("model_name") or part.get("encoder")
    return str(part.get("type", "default")) + (f" ({_kind(detail)})" if detail else "")


def as_card(name: str, facts: dict[str, Any]) -> str:
    """The card of what `describe` found."""
    try:
        tables = _tables(facts)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"damaged archive: {provenance.NAME} has the wrong shape", name) from None
    text = f"# {name}\n\n{as_markdown(tables)}"
    if "versions" not in facts:
        text += "\nThis archive does not record its data, seeds, versions or scores.\n"
    if name in pretrained.NAMES:
        written = Path(pretrained.resolve(name)).with_name(f"{name}.md")
        text += written.read_text(encoding="utf-8").partition("\n")[2]
    return text


def _tables(facts: dict[str, Any]) -> list[Table]:
    def pairs(caption: str, rows: dict[str, Any]) -> Table:
        cells = [[key, str(value)] for key, value in rows.items() if value not in ("", None)]
        return Table(caption, ["name", "value"], cells, text_columns=2)

    own = {"labels": ", ".join(facts["labels"]), "SHA-256": facts.get("sha256")}
    data = [[e["use"], e["file"], e["sha256"] or "not known"] for e in facts.get("data", [])]
    scores = {split: found for split, found in facts.get("scores", {}).items() if found}
    names = dict.fromkeys(name for found in scores.values() for name in found)
    figures = [
        [name, *(_figure(name, found.get(name)) for found in scores.values())]
        for name in names
        if "precision_" not in name and "recall_" not in name
    ]
    tables = [
        pairs("The model.", facts["model"] | own),
        Table("Its data.", ["use", "file", "SHA-256"], data, text_columns=3),
        Table("Scores. Dev chose the epoch, so its scores run high.", ["metric", *scores], figures),
        pairs("Seeds and versions.", facts.get("seeds", {}) | facts.get("versions", {})),
    ]
    return [table for table in tables if table.rows]


def _figure(name: str, value: Any) -> str:
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    is_share = any(word in name for word in ("f1", "accuracy", "precision", "recall"))
    return percent(value) if is_share else f"{value:.3f}"
