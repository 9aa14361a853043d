"""
Two-field queries on our index, against the same words in a plain one-column FTS5 table.

Records. Each takes its sequence of roles from one real PubMed abstract with headings
(`headed_roles`), and its sentences at random, role for role, from that abstract and two others.
Its title is the end of the first one's first sentence. A sentence that `headed_pico` also has
takes its PICO label from there. Phrases are random runs of about four words. No model is run.

Queries. `field:word AND field:word`, both words drawn from one record's running text in those
fields. Only function words and numbers are passed over, so "patients" and "study" come up as
often as they are written, and every query has a hit.

The job. Both sides rank by BM25 and return the top 20 as whole records with their matching
sentences. The plain table uses FTS5's `porter unicode61` tokenizer and `highlight()`.

    python benchmarks/search.py --records 200000 --folder DIR    # builds once, then reuses DIR
    python benchmarks/search.py --smoke
"""

from __future__ import annotations

import argparse
import json
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from pico_allen.files import whole_file
from pico_allen.record.document import Document
from pico_allen.review.database import FORMAT_VERSION
from pico_allen.review.index import Index
from pico_allen.review.passages import passages_of

Record = dict[str, Any]
Outline = list[tuple[str, str]]
Query = list[tuple[str, str]]

ROLES = ("BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS")
FUNCTION_WORDS = re.compile(
    "the|and|for|with|was|were|are|that|this|these|those|from|not|but|than|have|has|had|been|"
    "who|which|their|there|they|its|our|may|can|also|after|before|between|during|both|either|"
    "all|each|into|more|most|other|such|when|whether|while|did|does|per|via|over|among|near"
)


def read_blocks(folder: Path) -> Iterator[list[str]]:
    """The lines of each abstract in a folder of PubMed RCT or PubMed-PICO files."""
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            if lines := block.strip().split("\n")[1:]:
                yield lines


class Corpus:
    """Makes any number of labelled records, each from its own seed."""

    def __init__(self, data: Path) -> None:
        self.outlines: list[Outline] = [
            [(role, text) for role, _, text in (line.partition("\t") for line in lines)]
            for lines in read_blocks(data / "headed_roles")
        ]
        rows = (line.split("|", 2) for lines in read_blocks(data / "headed_pico") for line in lines)
        self.pico_labels = {text: label for _, label, text in rows}
        if not self.outlines:
            sys.exit(f"no abstracts in {data / 'headed_roles'}; give --data, or --smoke")

    def record(self, number: int) -> Record:
        generator = random.Random(number)
        outlines = generator.choices(self.outlines, k=3)
        pool = defaultdict(list)
        for role, text in (line for outline in outlines for line in outline):
            pool[role].append(text)
        for texts in pool.values():
            generator.shuffle(texts)
        labels = [role for role, _ in outlines[0]]
        sentences = [pool[role].pop() for role in labels]
        abstract, offsets, phrases, start = " ".join(sentences), [], [], 0
        for sentence in sentences:
            end = start + len(sentence)
            offsets.append([start, end])
            for _ in range(generator.randint(0, 2)):
                first = abstract.find(" ", generator.randint(start, end), end) + 1
                last = abstract.find(" ", first + 20, end)
                if 0 < first < last:
                    phrases.append({"label": generator.choice("PIO"), "start": first, "end": last})
            start = end + 1
        return {
            "pmid": str(number + 1),
            "title": " ".join(outlines[0][0][1].split()[-14:]),
            "year": generator.randint(1990, 2025),
            "abstract": abstract,
            "sentences": sentences,
            "offsets": offsets,
            "labels": labels,
            "probabilities": [
                {role: round(generator.random(), 4) for role in ROLES} for _ in sentences
            ],
            "pico_labels": [self.pico_labels.get(sentence) for sentence in sentences],
            "phrases": phrases,
            "models": {"benchmark": "none"},
        }

    def query(self, generator: random.Random, size: int) -> Query:
        words: dict[str, list[str]] = defaultdict(list)
        while len(words) < 2:
            words.clear()
            for passage in passages_of(Document(self.record(generator.randrange(size)))):
                for word in re.findall(r"(?<!\S)[a-z]{3,}(?!\S)", passage.text.lower()):
                    if not FUNCTION_WORDS.fullmatch(word):
                        words[passage.layer.field].append(word)
        return [(field, generator.choice(words[field])) for field in generator.sample([*words], 2)]


def write_smoke_data(data: Path) -> None:
    """A few invented abstracts, for a run without the real corpora."""
    generator = random.Random(0)
    words = ["zinc", "honey", "adults", "cough", "sleep", "pain", "trial", "placebo", "walking"]
    lines = []
    for number in range(20):
        sentences = (f"{role}\t{' '.join(generator.choices(words, k=12))}." for role in ROLES)
        lines += [f"###{number}", *sentences, ""]
    (data / "headed_roles").mkdir(exist_ok=True)
    (data / "headed_roles" / "train.txt").write_text("\n".join(lines), encoding="utf-8")


def build_ours(path: Path, corpus: Corpus, size: int) -> None:
    with Index(path, create=True) as index:
        index.add(map(corpus.record, range(size)))


def build_plain(path: Path, corpus: Corpus, size: int) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE VIRTUAL TABLE plain USING fts5(text, tokenize=porter)")
        connection.execute("CREATE TABLE records (id INTEGER PRIMARY KEY, body TEXT)")
        for number in range(size):
            record = corpus.record(number)
            text = "\n".join([record["title"], *record["sentences"]])
            connection.execute("INSERT INTO plain (rowid, text) VALUES (?, ?)", (number, text))
            connection.execute("INSERT INTO records VALUES (?, ?)", (number, json.dumps(record)))


def search_ours(index: Index, query: Query) -> list[tuple[Record, list[int]]]:
    hits = index.search(" AND ".join(f"{field}:{word}" for field, word in query))
    return [(hit.record, hit.sentences) for hit in hits]


def search_plain(connection: sqlite3.Connection, query: Query) -> list[tuple[Record, list[int]]]:
    words = " AND ".join(f'"{word}"' for _, word in query)
    # Ordering by bm25() with a limit is quicker than FTS5's own ORDER BY rank.
    top = "SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY bm25(plain) LIMIT 20"
    marked = (
        "SELECT highlight(plain, 0, char(1), ''), body FROM plain JOIN records ON id = plain.rowid "
        "WHERE plain MATCH ? AND plain.rowid = ?"
    )
    hits = []
    for (number,) in connection.execute(top, (words,)).fetchall():
        text, body = connection.execute(marked, (words, number)).fetchone()
        lines = text.split("\n")[1:]
        hits.append((json.loads(body), [k for k, line in enumerate(lines) if "\x01" in line]))
    return hits


def measure(
    folder: Path, corpus: Corpus, size: int, count: int, clock: Callable[[], float]
) -> None:
    paths = {name: folder / f"{name}-v{FORMAT_VERSION}-{size}.db" for name in ("ours", "plain")}
    for name, build in (("ours", build_ours), ("plain", build_plain)):
        if not paths[name].exists():
            started = clock()
            with whole_file(paths[name]) as scratch:
                build(scratch, corpus, size)
            print(f"{name}: made and indexed {size:,} records in {clock() - started:.0f} s")
    generator = random.Random(1)
    queries = [corpus.query(generator, size) for _ in range(count)]
    times: dict[str, list[float]] = {"ours": [], "plain": []}
    with Index(paths["ours"]) as index, closing(sqlite3.connect(paths["plain"])) as connection:
        sides: list[tuple[str, Callable[[Any, Query], list], Any]] = [
            ("ours", search_ours, index),
            ("plain", search_plain, connection),
        ]
        for query in queries:
            sides.reverse()
            for name, search, database in sides:
                started = clock()
                hits = search(database, query)
                times[name].append(1000 * (clock() - started))
                if not hits:
                    sys.exit(f"{name} found nothing for {query}")
    print(f"{count} queries on {size:,} records, SQLite {sqlite3.sqlite_version}")
    p95 = {}
    for name, values in times.items():
        cuts = statistics.quantiles(values, n=100, method="inclusive")
        p95[name] = cuts[94]
        print(
            f"{name:5}  median {cuts[49]:6.1f} ms  p95 {cuts[94]:6.1f} ms  "
            f"slowest {max(values):6.1f} ms  file {paths[name].stat().st_size / 1e6:,.0f} MB"
        )
    print(f"p95, ours / plain: {p95['ours'] / p95['plain']:.2f} (target: at most 2)")
    print(f"p95, ours: {p95['ours']:.1f} ms (target: under 50 ms on 200,000 records)")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--folder", type=Path, help="keep the databases here, and reuse them")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--smoke", action="store_true", help="a tiny run on invented text")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.smoke:
            args.data, args.folder, args.records, args.queries = Path(scratch), None, 100, 20
            write_smoke_data(args.data)
        clock = time.process_time if args.cpu_time else time.perf_counter
        measure(args.folder or Path(scratch), Corpus(args.data), args.records, args.queries, clock)


if __name__ == "__main__":
    main()
