"""The rule for duplicates, on the ways in which databases differ and on its known traps."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pico_allen
from pico_allen.api import DuplicateFinder
from pico_allen.pipeline import copies
from pico_allen.pipeline.same_study import compare
from pico_allen.pipeline.traits import describe
from pico_allen.record.document import Document

TITLE = "Zinc lozenges for the haemorrhagic colds of adults"
PAPER = {"title": TITLE, "authors": ["Müller, Anna B.", "Okoro, C."], "year": 2014}
PAPER |= {"journal": "Journal of Clinical Virology", "volume": "46", "pages": "472-480"}
POSTER = PAPER | {"pages": "S69", "doi": "10.1000/supplement"}
UNPLACED = {"volume": "", "pages": ""}
OTHERS = {"authors": ["Li, X.", "Novak, P."]}
WILSON = {"title": "Wilson's disease", "year": 2010}
TABLE = {"source": {"format": "csv", "position": 1}}
SETS = Path(__file__).parents[3] / "shared/data/duplicates"


def verdict(first, second):
    found = compare(*(describe(Document.from_json(each)) for each in (first, second)))
    return "same" if found.by else "unsure" if found.unsure else "apart"


@pytest.mark.parametrize(
    "change",
    [
        {"title": f"[{TITLE.upper()}]. [Review] [31 refs]"},
        {"title": "Zinc-lozenges for hemorrhagic <i>colds</i> of adults.", **UNPLACED},
        {"title": "Zinc lozneges for the haemorrhagic colds of adults", **UNPLACED},
        {"title": f"{TITLE}.[Erratum appears in J Clin Virol. 2014;46(2):9 Note: [corrected]]"},
        {"title": f"{TITLE}: a randomised trial"},
        {"title": "Zinc pastilles for the haemorrhagic colds of adults"},
        {"authors": ["Mueller AB", "Okoro C"], "journal": "J Clin Virol", "pages": "472-80"},
        {"authors": ["Muller A. B.Okoro C.Dahl E."], "volume": "46 (Suppl 1)"},
        {"authors": ["Anna B. Müller"], **UNPLACED},
        {"authors": ["Zinc Trialists' Collaboration"]},
        {"authors": [], "journal": "", **UNPLACED},
        {"year": 2013},
        {"year": "", **UNPLACED},
        {"pages": "Suppl-80"},
        {"pages": "", "issue": "3", "doi": "10.1000/a"},
        {"journal": "Z. klin. Virologie"},
    ],
    ids=str,
)
def test_one_paper_as_databases_give_it(change):
    finder = DuplicateFinder()
    assert [finder.mark(record) for record in (dict(PAPER), PAPER | change)] == [False, True]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (PAPER | {"pages": "21-28"}, PAPER | {"pages": "21-Aug"}, "same"),
        (PAPER | {"pages": "1-9"}, PAPER | {"pages": "e12724"}, "same"),
        # A supplement's abstracts share its DOI, and may share a page and their authors too.
        (POSTER, POSTER | OTHERS | {"title": "Honey for cough"}, "apart"),
        (POSTER, POSTER | {"title": "Honey for cough"}, "apart"),
        (POSTER, POSTER | {"title": TITLE.replace("adults", "infants")}, "unsure"),
        (POSTER, POSTER | {"title": TITLE.replace("of adults", "of older adults")}, "unsure"),
        (POSTER | {"title": "Hip abduction"}, POSTER | {"title": "Hip adduction"}, "unsure"),
        (POSTER | {"title": "Typical HUS"}, POSTER | {"title": "Atypical HUS"}, "unsure"),
        *(
            (PAPER | {"title": f"{TITLE}. Part {a}"}, PAPER | {"title": f"{TITLE}. Part {b}"}, to)
            for a, b, to in [("I", "II", "apart"), ("A", "B", "apart"), ("2", "II", "same")]
        ),
        (PAPER, PAPER | OTHERS | UNPLACED, "apart"),
        (PAPER | {"authors": ["Li, X."]}, PAPER | {"authors": ["Liu, X."], **UNPLACED}, "apart"),
        (PAPER, PAPER | {"year": 2016}, "apart"),
        (PAPER, PAPER | {"year": 2015, **UNPLACED}, "unsure"),
        (PAPER, PAPER | {"journal": "Thorax", "volume": "69", "pages": "A12"}, "unsure"),
        (PAPER, PAPER | {"year": "", "journal": "", **UNPLACED}, "unsure"),
        (PAPER, PAPER | {"pages": "911"}, "unsure"),
        *(
            (PAPER, PAPER | {"title": title.format(TITLE)}, "apart")
            for title in ("Erratum: {}", "Correction to: {}", "Comment on '{}'", "{} - Reply")
        ),
        (WILSON | {"id": 1}, WILSON | {"id": 2}, "unsure"),
        (
            {"title": TITLE, "year": 2014, "abstract": "We gave zinc to a cohort of 17."},
            {"title": TITLE, "year": 2014, "abstract": "We gave zinc to a cohort of 18."},
            "unsure",
        ),
        # A table's "PubMed" column may say yes or no, or number the rows.
        (TABLE | {"pmid": 1, "title": "Tea"}, TABLE | {"pmid": 1, "title": "Milk"}, "apart"),
        (TABLE | {"pmid": 1, "abstract": "Tea."}, TABLE | {"pmid": 1, "abstract": "Oh."}, "apart"),
        (TABLE | PAPER | {"pmid": 7}, TABLE | PAPER | {"pmid": 8}, "same"),
        (PAPER | {"pmid": 30_000_007}, PAPER | {"pmid": 30_000_008}, "apart"),
    ],
)
def test_traps(first, second, expected):
    assert verdict(first, second) == verdict(second, first) == expected


def test_a_bare_citation_does_not_lead_one_study_into_another():
    finder = DuplicateFinder()
    records = [PAPER | UNPLACED, PAPER, PAPER | {"pages": "911-920"}]
    assert [finder.mark(dict(record)) for record in records] == [False, True, False]


TEXT = st.text("ab1 ,.-[]()Ié中\ud800", max_size=12) | st.sampled_from([TITLE, "Part I", "3-Aug"])
KEYS = ("title", "abstract", "authors", "year", "journal", "volume", "pages", "doi", "pmid")
RECORDS = st.builds(PAPER.__or__, st.dictionaries(st.sampled_from(KEYS), TEXT))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(RECORDS, RECORDS)
def test_a_record_is_itself_and_order_does_not_matter(first, second):
    assert verdict(first, first) == "same"
    assert verdict(first, second) == verdict(second, first)


@pytest.mark.parametrize("shared", ["doi", "title"])
def test_a_crowded_block_costs_little_and_still_finds_its_repeats(shared, monkeypatch):
    rng, calls = random.Random(0), []
    monkeypatch.setattr(copies, "compare", lambda *pair: calls.append(1) or compare(*pair))

    def word():
        return "".join(rng.choices("bcdfghklmnpqrstvwxz", k=8))

    records = [
        {"title": f"{word()} {word()} {word()}", "authors": [word()], "year": 2020}
        | {shared: POSTER[shared]}
        for _ in range(300)
    ]
    finder = DuplicateFinder()
    assert [finder.mark(dict(each)) for each in records * 2] == [False] * 300 + [True] * 300
    assert len(calls) < 600 * 2 * copies.MOST_COMPARED


@pytest.mark.parametrize("first", ["a.ris", "b.jsonl"])
def test_deduplicating_loses_neither_an_abstract_nor_a_doi(run_label, export, output, first):
    Path("a.ris").write_text(f"TY  - JOUR\nTI  - {TITLE}\nPY  - 2014\nAB  - Zinc helped.\nER  -\n")
    export("b.jsonl", PAPER | {"doi": "10.1000/zinc", "abstract": ""})
    inputs = " ".join(sorted(["a.ris", "b.jsonl"], key=first.__ne__))
    for name in ("out.jsonl", "out.ris", "out.csv"):
        run_label(f"{inputs} --deduplicate --output-file {name}")
        [record] = pico_allen.read(name)
        assert (record["abstract"], record["doi"]) == ("Zinc helped.", "10.1000/zinc")
        assert record["authors"] == PAPER["authors"]
    assert output("out.jsonl")[0]["labels"] == ["OTHER"]


def test_an_unsure_record_is_kept_and_flagged(run_label, export, capsys):
    export("a.jsonl", *(PAPER | {"abstract": "", "pages": pages} for pages in ("472", "911")))
    run_label("a.jsonl --deduplicate --output-file out.csv")
    assert Path("out.csv").read_text(encoding="utf-8").count("May repeat record 1 in a.jsonl") == 1
    assert "1 possible duplicate(s) were kept" in capsys.readouterr().err


@pytest.mark.skipif(not SETS.is_dir(), reason="needs the labelled sets of duplicates")
def test_real_searches_lose_no_study():
    found = repeats = 0
    for path in SETS.glob("*.csv"):
        groups = json.loads(path.with_suffix(".groups.json").read_text())
        finder, records = DuplicateFinder(), list(pico_allen.read(path, on_warning=lambda _: None))
        kept = [groups[record["id"]] for record in records if not finder.mark(record)]
        assert set(kept) == set(groups.values())
        found += len(records) - len(kept)
        repeats += len(records) - len(set(kept))
    assert found / repeats >= 0.985
