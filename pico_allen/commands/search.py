"""
Search an index by role.

For example: allennlp search review.db 'objective:covid-19 AND methods:remdesivir'

The fields are background, objective, methods, results, conclusions, population, intervention,
comparator and outcome, or a custom model's labels; and title, year (year:2015..2020), design,
author, journal, keyword, pmid, doi and decision. A query may use AND, OR, NOT, brackets,
"phrases", prefix*, =exact, a NEAR/3 b and field:(a OR b).
"""

from __future__ import annotations

import argparse
import os
import sys

from pico_allen.files import refuse_to_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("index", metavar="INDEX", help="a file made by `allennlp index`")
    parser.add_argument("query", metavar="QUERY", help="the query, in quotes")
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="how many hits to show (default: 20)"
    )
    parser.add_argument(
        "--offset", type=int, default=0, metavar="N", help="how many hits to pass over in showing"
    )
    parser.add_argument(
        "--output-file",
        metavar="FILE",
        help="write all hits, best first, to a .jsonl, .xlsx, .csv, .ris or .html file",
    )
    parser.add_argument("--by-year", action="store_true", help="count all hits by year")


def run(args: argparse.Namespace) -> None:
    """Show, count or write the hits. The total goes to standard error."""
    from pico_allen.review.hit_text import describe, describe_wider
    from pico_allen.review.review import Review

    with Review(args.index) as index:
        total = index.count(args.query)
        summary = f"{total} hit{'' if total == 1 else 's'}"
        if args.output_file is not None:
            from pico_allen.formats.writers import write_documents

            refuse_to_overwrite(args.output_file, [args.index])
            written = write_documents(
                index.for_export(args.query, screening=False), args.output_file
            )
            summary += f"; wrote {written} to {args.output_file}"
        if args.by_year:
            print("year\thits")
            for year, count in index.by_year(args.query).items():
                print(f"{year or 'unknown'}\t{count}")
        elif args.output_file is None:
            hits = index.search(args.query, limit=args.limit, offset=args.offset)
            bold = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            encoding = sys.stdout.encoding or "utf-8"
            for rank, hit in enumerate(hits, args.offset + 1):
                text = describe(hit, rank, bold=bold)
                print(text.encode(encoding, "replace").decode(encoding), end="\n\n")
            if len(hits) < total:
                summary += f", {len(hits)} shown; use --limit or --output-file for more"
        if wider := index.without_fields(args.query):
            summary += f"\n{describe_wider(wider)}"
    sys.stdout.flush()
    print(summary, file=sys.stderr)
