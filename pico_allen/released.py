"""
Keeps released import paths working. A path that has moved gives the names of its new homes.

To move a module, add a row to `MOVED`. Nothing in the package itself imports by an old path.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_READERS = (
    *("bibtex", "delimited", "embase_rows", "endnote", "json_array", "jsonl", "medline", "ovid"),
    *("plain_text", "pubmed_text", "pubmed_xml", "ris", "web_of_science"),
)
_READER_PARTS = ("citations", "columns", "latex", "reading", "tagged", "xml_records")
_SEARCH = ("database", "hits", "index", "passages", "query", "store", "tokens", "words")

#: Each old path, and the modules in which its names are now found, separated by spaces.
MOVED = {
    "commands.console": "commands.faults",
    "experiments.console": "record.terminal",
    "experiments.corpus_building": "corpora.from_headings",
    "formats": "api pipeline.ingest",
    **{f"formats.{name}": f"formats.readers.{name}" for name in _READERS},
    **{f"formats.{name}": f"formats.readers.shared.{name}" for name in _READER_PARTS},
    "formats.abstracts": "pipeline.ingest",
    "formats.corpora": "formats.readers.corpus",
    "formats.decoding": "streams",
    "formats.duplicates": "api",
    "formats.evidence": "api formats.writers.shared.evidence_row",
    "formats.findings": "record.annotations",
    "formats.labelled": "record.source",
    "formats.labelled_blocks": "formats.readers.corpus",
    "formats.language": "text.language",
    "formats.registry": "formats.readers.shared.detection",
    "formats.streams": "streams",
    "formats.tables": "formats.readers.shared.header_rows",
    "formats.workbook": "formats.readers.spreadsheets",
    "formats.writers": "api",
    "formats.writers.characters": "formats.writers.shared.characters",
    "formats.writers.lines": "formats.writers.jsonl",
    "formats.writers.page": "formats.writers.html_page",
    "formats.writers.rows": "formats.writers.shared.evidence_table",
    "formats.writers.table": "formats.writers.csv_table",
    "formats.writers.workbook": "formats.writers.xlsx",
    "labelling": "api",
    "labelling.cluster": "pipeline.cluster",
    "labelling.counts": "record.reporter",
    "labelling.folder": "pipeline.folder",
    "labelling.inputs": "pipeline.ingest",
    "labelling.job": "pipeline.job",
    "labelling.pool": "pipeline.pools",
    "labelling.processes": "pipeline.pools",
    "labelling.report": "record.reporter record.terminal",
    "labelling.settings": "pipeline.settings files",
    "labelling.stream": "api pipeline.annotate",
    "metrics.phrases": "metrics.phrase_scores",
    "search": "review.index review.query",
    **{f"search.{name}": f"review.{name}" for name in _SEARCH},
    "search.display": "review.hit_text",
    "search.fields": "review.search_fields record.source",
    "search.identity": "pipeline.same_study",
    "search.ingest": "pipeline.job",
    "server.review": "server.uploads server.refusals",
    "server.reviews": "server.review_routes server.shelf",
    "text.fields": "text.input_checks",
    "text.identity": "text.same_text",
    "text.labels": "text.segments record.schemes",
    "text.own_work": "extraction.own_work",
    "text.phrases": "text.phrase_spans",
    "text.sample_size": "extraction.sample_size",
    "text.study_design": "extraction.study_design",
}
#: What `from pico_allen.PACKAGE import *` gave.
_EXPORTED = {
    "formats": ["expand", "read"],
    "labelling": ["Counts", "label_records"],
    "search": ["Hit", "Index", "QueryError"],
}
#: Classes that kept their job under another name.
_RENAMED = {"Report": "Reporter", "ConsoleReport": "TerminalReporter"}
_PREFIX = "pico_allen."


def moved_names(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds the names that it has lost."""
    old = module.removeprefix(_PREFIX)

    def find(name: str) -> Any:
        homes = (import_module(_PREFIX + home) for home in MOVED[old].split())
        if name == "__all__" and old in _EXPORTED:
            return _EXPORTED[old]
        if name == "__all__" and old != "formats.writers":
            return [each for home in homes for each in vars(home) if not each.startswith("_")]
        if not name.startswith("_"):
            for home in homes:
                if hasattr(home, new := _RENAMED.get(name, name)):
                    return getattr(home, new)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldPaths:
    """The import system's finder and loader for the modules that are no longer files."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        old = name.removeprefix(_PREFIX)
        if old == name or old not in MOVED or old in ("formats", "formats.writers"):
            return None
        return ModuleSpec(name, self, is_package=old in _EXPORTED)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_names(module.__name__)


def install() -> None:
    """Put the finder first, since an upgrade may leave an old package's empty folder behind."""
    sys.meta_path.insert(0, _OldPaths())
