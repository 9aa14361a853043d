"""Makes a training corpus from structured abstracts, with their authors' headings as labels."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.files import PathLike, refuse_to_overwrite, whole_file
from pico_allen.formats.readers.corpus import CORPUS_FORMATS
from pico_allen.pipeline.ingest import expand, ingest
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter
from pico_allen.text.abstract import Abstract
from pico_allen.text.headings import HeadingMap
from pico_allen.text.same_text import OverlapIndex, text_key

SPLITS = ("train", "dev", "test")

_REPORT_VERSION = 1


@dataclass
class CorpusReport:
    """
    What became of every record.

    # Parameters

    written : `Counter[str]`
        Abstracts in each split.
    left_out : `Counter[str]`
        Records that were not written, by reason.
    labels : `Counter[str]`
        Sentences written, by label. A set of labels is joined with `|`, and none is `null`.
    unmapped_headings : `Counter[str]`
        For each heading that the map gives no labels, the abstracts that have it.
    boilerplate_sentences : `int`
        Copyright, funding and registration lines taken out of the abstracts written.
    """

    written: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(SPLITS, 0)))
    left_out: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    unmapped_headings: Counter[str] = field(default_factory=Counter)
    boilerplate_sentences: int = 0

    def to_dict(self) -> dict[str, Any]:
        """The content of `report.json`."""
        return {
            "version": _REPORT_VERSION,
            "written": dict(self.written),
            "left_out": dict(self.left_out.most_common()),
            "labels": dict(self.labels.most_common()),
            "boilerplate_sentences": self.boilerplate_sentences,
            "unmapped_headings": dict(self.unmapped_headings.most_common()),
        }


def split_of(abstract: Abstract) -> str:
    """The split by md5 of the id, or of the text if there is none, modulo 10: 8 dev, 9 test."""
    key = text_key(abstract) if abstract.id is None else abstract.id
    remainder = int(hashlib.md5(key.encode(), usedforsecurity=False).hexdigest(), 16) % 10
    return {8: "dev", 9: "test"}.get(remainder, "train")


def build_corpus(
    paths: Sequence[PathLike],
    heading_map: HeadingMap,
    output_dir: PathLike,
    *,
    format: str = "jsonl",
    on_problem: Callable[[InputError], None] | None = None,
    on_warning: Callable[[InputError], None] | None = None,
) -> CorpusReport:
    """
    Write the three splits and `report.json` into `output_dir`, each whole or not at all.

    # Parameters

    paths : `Sequence[PathLike]`
        Anything that `pico_allen.read` reads.
    heading_map : `HeadingMap`
    output_dir : `PathLike`
    format : `str`, optional (default = `"jsonl"`)
        Or `"pubmed_rct"` or `"pubmed_pico"`, which hold exactly one label a sentence.
    on_problem : `Callable[[InputError], None]`, optional
        Called for each damaged record, which is then left out. Without it, that is raised.
    on_warning : `Callable[[InputError], None]`, optional
        Called for a record that was repaired or is suspect.
    """
    if format not in CORPUS_FORMATS:
        raise InputError(f"unknown corpus format {format!r}; use {', '.join(CORPUS_FORMATS)}")
    files = expand(paths)
    suffix = "jsonl" if format == "jsonl" else "txt"
    targets = {split: Path(output_dir, f"{split}.{suffix}") for split in SPLITS}
    targets["report"] = Path(output_dir, "report.json")
    for target in targets.values():
        refuse_to_overwrite(target, files)

    report = CorpusReport()
    seen = OverlapIndex()
    with ExitStack() as stack:
        scratch = {name: stack.enter_context(whole_file(path)) for name, path in targets.items()}
        outputs = {
            name: stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
            for name, path in scratch.items()
        }
        for abstract in _read_abstracts(files, report, on_problem, on_warning):
            if abstract in seen:
                report.left_out["duplicate"] += 1
                continue
            example = _example(abstract, heading_map)
            report.unmapped_headings.update(_unmapped_headings(example))
            if reason := _reason_to_leave_out(example, format):
                report.left_out[reason] += 1
                continue
            seen.add(abstract)
            split = split_of(abstract)
            outputs[split].write(_serialise(example, format, abstract))
            report.written[split] += 1
            report.labels.update(_label_name(label) for label in example["labels"])
            report.boilerplate_sentences += len(abstract.sentences) - len(example["sentences"])
        if not report.written.total():
            raise InputError(_why_empty(report))
        outputs["report"].write(json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n")
    return report


def _read_abstracts(
    files: Sequence[str],
    report: CorpusReport,
    on_problem: Callable[[InputError], None] | None,
    on_warning: Callable[[InputError], None] | None,
) -> Iterator[Abstract]:
    reporter = CallbackReporter(on_problem, on_warning)
    for item in ingest(files, reporter, required=True):
        if isinstance(item, Document):
            try:
                yield Abstract.from_record(item.to_json() | {"labels": None})
            except InputError as error:
                reporter.problem(item.fault(error))
    report.left_out += Counter(damaged=reporter.counts.skipped)


def _example(abstract: Abstract, heading_map: HeadingMap) -> dict[str, Any]:
    headings = [sentence.heading for sentence in abstract.sentences if sentence.is_content]
    labels: list[str | list[str] | None] = []
    for allowed in heading_map.labels_for_sections(headings):
        ordered = [label for label in heading_map.labels if label in (allowed or ())]
        labels.append(ordered[0] if len(ordered) == 1 else ordered or None)
    return {
        **({} if abstract.id is None else {"id": abstract.id}),
        "title": abstract.title,
        "sentences": abstract.bodies(),
        "labels": labels,
        "section_headings": headings,
    }


def _unmapped_headings(example: dict[str, Any]) -> list[str]:
    pairs = zip(example["section_headings"], example["labels"], strict=True)
    return sorted({heading.upper() for heading, label in pairs if heading and label is None})


def _reason_to_leave_out(example: dict[str, Any], format: str) -> str | None:
    if not example["sentences"]:
        return "no abstract"
    # A lone heading, such as "Objective:" before ordinary prose, says little about the rest.
    if len(set(example["section_headings"]) - {None}) < 2:
        return "fewer than two headings"
    if not any(example["labels"]):
        return "no mapped heading"
    if format != "jsonl" and not all(isinstance(label, str) for label in example["labels"]):
        return "mixed or unmapped heading, which only JSONL can hold"
    return None


def _label_name(label: str | list[str] | None) -> str:
    return "|".join(label) if isinstance(label, list) else label or "null"


def _serialise(example: dict[str, Any], format: str, abstract: Abstract) -> str:
    if format == "jsonl":
        return json.dumps(example, ensure_ascii=False) + "\n"
    lines = [f"###{_one_line(abstract.id or text_key(abstract))}"]
    rows = zip(example["section_headings"], example["labels"], example["sentences"], strict=True)
    for heading, label, sentence in rows:
        if format == "pubmed_rct":
            lines.append(f"{label}\t{_one_line(sentence)}")
        else:
            name = _one_line(heading.upper().replace("|", "/")).lstrip("#")
            lines.append(f"{name}|{label}|{_one_line(sentence)}")
    return "\n".join(lines) + "\n\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _why_empty(report: CorpusReport) -> str:
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in report.left_out.most_common())
    cause = f"found no structured abstract to make a corpus from ({reasons or 'no records'})"
    unmapped = ", ".join(heading for heading, _ in report.unmapped_headings.most_common(10))
    return f"{cause}; unmapped headings: {unmapped}" if unmapped else cause
