"""
Turn structured abstracts into a training corpus, with their authors' headings as labels.

Writes train, dev and test files and report.json, and lists the headings that it could not map.
"""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING

from pico_allen.errors import InputError

if TYPE_CHECKING:
    from pico_allen.corpora.from_headings import CorpusReport
    from pico_allen.text.headings import HeadingMap

_HEADINGS_SHOWN = 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="exports, JSONL files, folders or URLs"
    )
    parser.add_argument(
        "--scheme",
        choices=["roles", "pico"],
        help="roles: the five labels of PubMed RCT; pico: A, P, I, O, M, R and C",
    )
    parser.add_argument("-o", "--output-dir", metavar="DIR", help="where to write the corpus")
    parser.add_argument(
        "--heading-map", metavar="FILE", help="a JSON heading map to use in place of the scheme's"
    )
    parser.add_argument(
        "--write-heading-map", metavar="FILE", help="write the heading map to FILE, for editing"
    )
    parser.add_argument(
        "--format",
        choices=["jsonl", "pubmed_rct", "pubmed_pico"],
        default="jsonl",
        help="the papers' text formats leave out abstracts with a mixed or unmapped heading "
        "(default: jsonl)",
    )
    parser.add_argument(
        "--skip-bad", action="store_true", help="report damaged records and carry on"
    )


def run(args: argparse.Namespace) -> None:
    from pico_allen.corpora.from_headings import build_corpus
    from pico_allen.files import refuse_to_overwrite, write_text

    heading_map = _heading_map(args.scheme, args.heading_map)
    only_the_map = args.write_heading_map and not args.files and not args.output_dir
    if not (only_the_map or (args.files and args.output_dir)):
        raise InputError("give the files to read and --output-dir, or --write-heading-map FILE")
    if args.write_heading_map:
        refuse_to_overwrite(args.write_heading_map, args.files)
        write_text(args.write_heading_map, _editable(heading_map))
        print(f"Wrote {args.write_heading_map}. Edit it, and pass it with --heading-map.")
    if args.files:
        report = build_corpus(
            args.files,
            heading_map,
            args.output_dir,
            format=args.format,
            on_problem=(lambda error: _warn(f"skipped {error}")) if args.skip_bad else None,
            on_warning=_warn,
        )
        _print_report(report, args.output_dir)


def _heading_map(scheme: str | None, path: str | None) -> HeadingMap:
    from pico_allen.text.headings import HeadingMap

    source = path or scheme
    if source is None:
        raise InputError("give --scheme roles, --scheme pico or --heading-map FILE")
    heading_map = HeadingMap.load(source)
    if scheme and set(heading_map.labels).isdisjoint(HeadingMap.load(scheme).labels):
        raise InputError(
            f"has none of the labels of the {scheme} scheme; leave out --scheme to use its own",
            path,
        )
    return heading_map


def _editable(heading_map: HeadingMap) -> str:
    """The map as JSON, with one heading a line."""

    def entry(key: str, value: object) -> str:
        return f"{json.dumps(key, ensure_ascii=False)}: {json.dumps(value, ensure_ascii=False)}"

    parts = []
    for key, value in heading_map.to_dict().items():
        if isinstance(value, dict) and value:
            rows = ",\n".join(f"    {entry(*row)}" for row in value.items())
            parts.append(f'  "{key}": {{\n{rows}\n  }}')
        else:
            parts.append(f"  {entry(key, value)}")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _warn(message: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _print_report(report: CorpusReport, output_dir: str) -> None:
    sizes = ", ".join(f"{count:,} {split}" for split, count in report.written.items())
    print(f"Wrote {report.written.total():,} abstracts to {output_dir}: {sizes}.")
    for reason, count in report.left_out.most_common():
        print(f"Left out {count:,}: {reason}.")
    if report.boilerplate_sentences:
        print(
            f"Took out {report.boilerplate_sentences:,} copyright, funding or registration lines."
        )
    if report.unmapped_headings:
        print("Unmapped headings, and the abstracts that have each:")
        for heading, count in report.unmapped_headings.most_common(_HEADINGS_SHOWN):
            print(f"{count:8,}  {heading if heading.isprintable() else ascii(heading)}")
        if (more := len(report.unmapped_headings) - _HEADINGS_SHOWN) > 0:
            print(f"and {more:,} more, in report.json.")
    for split, count in report.written.items():
        if not count:
            _warn(
                f"the {split} split is empty; about a tenth of abstracts go to each of dev and test"
            )
