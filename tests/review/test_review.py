"""A review from its exports to its flow diagram."""

import csv
import json
import random
import shutil
from xml.etree import ElementTree

import openpyxl
import pytest

import pico_allen
from pico_allen import InputError, Review
from pico_allen.api import DuplicateFinder
from pico_allen.pipeline.labelling import Labelling
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import Decision
from pico_allen.review.store import NotFound

ROLES = {"METHODS": 0.9, "RESULTS": 0.1}
ZINC = {"title": "Zinc lozenges for colds", "authors": "Abara, N.; Boateng, K.", "year": 2020}
HONEY = {"title": "Honey for cough at night", "authors": "Costa, M.", "year": 2019}
TEA = {"title": "Tea and sleep in nurses", "authors": "Dahl, P.", "year": 2018}
ABSTRACT = "We enrolled 40 adults. Their colds were shorter."


class AllMethods:
    def label(self, abstracts):
        return [
            each.to_record()
            | {"labels": ["METHODS"] * (count := len(each.sentences)), "models": {"toy": "f" * 64}}
            | {"probabilities": [ROLES] * count}
            | {"segments": [{"label": "METHODS", "first": 0, "last": count - 1}] * bool(count)}
            for each in abstracts
        ]


TOY = Labelling(AllMethods, keep_labelled=True)


@pytest.fixture
def review(path):
    with Review(path, create=True) as opened:
        yield opened


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        columns = list(dict.fromkeys(["title", "abstract", *(key for row in rows for key in row)]))
        with open(tmp_path / name, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def add(review, table):
    return lambda name, *rows: review.add_files([table(name, *rows)], name=name, annotator=TOY)[0]


def assert_adds_up(review):
    flow = review.flow()
    assert flow["identified"] == sum(file["identified"] for file in flow["files"])
    assert flow["identified"] == flow["duplicates"] + flow["withdrawn"] + flow["studies"]
    assert flow["studies"] == len(review) == flow["screened"] + flow["undecided"]
    assert flow["undecided"] == len(review.next(10_000))
    assert flow["screened"] == flow["included"] + flow["maybe"] + flow["excluded"]
    assert flow["excluded"] == sum(flow["reasons"].values())
    copies = sum(len(review.copies(study)) for study in review.revisions())
    assert copies == flow["identified"] - flow["withdrawn"]
    return flow


def test_from_exports_to_counts_across_a_restart(review, add, path):
    assert add("a.csv", ZINC, HONEY, HONEY)[1:5] == ("a.csv", 3, 2, 1)
    assert add("b.csv", TEA, ZINC)[1:5] == ("b.csv", 2, 1, 1)
    review.question = "Honey for cough"
    review.decide(1, "exclude", reason=" Wrong  drug", note="See table 2")
    review.decide(3, "exclude", reason="wrong drug")
    with Review(path) as again:
        assert (again.question, again.name) == ("Honey for cough", "review")
        [record] = again.next(5)
        assert (record["study"], record["title"]) == (2, HONEY["title"])
        again.decide(2, "include")
        assert again.next(5) == []
    assert review.decisions()[1] == Decision("exclude", "Wrong drug", "See table 2")
    flow = assert_adds_up(review)
    assert (flow["identified"], flow["duplicates"], flow["included"]) == (5, 2, 1)
    assert flow["reasons"] == {"Wrong drug": 2}


def test_undo_goes_back_one_decision_at_a_time(review, add):
    add("a.csv", ZINC, HONEY)
    states = []
    for study, decision in [(1, "maybe"), (2, "exclude"), (1, "include"), (2, None)]:
        states.append((study, list(review.decisions().items())))
        review.decide(study, decision)
    for study, before in reversed(states):
        assert review.undo() == study
        assert list(review.decisions().items()) == before
    assert review.undo() is None


@pytest.mark.parametrize("study", [0, 9, "1", None, True, 10**30])
def test_an_unknown_study_is_named(review, add, study):
    add("a.csv", ZINC)
    with pytest.raises(NotFound, match="has no study"):
        review.decide(study, "include")


@pytest.mark.parametrize("wrong", [{"decision": "yes"}, {"reason": 3}, {"note": "x" * 20_001}])
def test_a_bad_decision_is_refused(review, add, wrong):
    add("a.csv", ZINC)
    with pytest.raises(InputError):
        review.decide(1, **{"decision": "include"} | wrong)
    assert review.decisions() == {}


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_has_the_best_of_each_field_and_can_be_undone(review, add, order):
    full = ZINC | {"abstract": ABSTRACT, "keywords": "zinc"}
    cited = ZINC | {"abstract": ABSTRACT[:25] + "...", "doi": "10.1000/z", "keywords": "colds"}
    add("a.csv", *[ZINC, full, cited][::order])
    record = review.record(1)
    assert (record["abstract"], record["doi"]) == (ABSTRACT, "10.1000/z")
    assert sorted(record["keywords"]) == ["colds", "zinc"]
    review.decide(1, "exclude")
    [copies] = review.merges()
    assert [bool(copy.reason) for copy in copies] == [False, True, True]
    assert "title, authors and year" in copies[1].reason or "abstract" in copies[1].reason
    assert review.separate(copies[1].id) == 2
    assert [record["abstract"] for record in review.next(5)] == [ABSTRACT]
    assert review.record(1)["abstract"] == cited["abstract"]
    assert (review.count("shorter"), list(review.decisions()), review.unsure()) == (1, [1], [])
    assert_adds_up(review)


def test_a_file_added_again_counts_once_and_keeps_what_a_person_did(review, add):
    first = add("a.csv", ZINC, ZINC, HONEY)
    review.separate(2)
    review.decide(2, "include")
    assert add("a.csv", ZINC, ZINC, HONEY).id == first.id
    assert (len(review.files()), len(review), list(review.decisions())) == (1, 3, [2])
    assert add("a.csv", TEA).id != first.id  # Every PubMed export has the same name.
    with pytest.raises(InputError, match="several files"):
        review.remove_file("a.csv")


def test_an_unsure_pair_waits_for_a_person(review, add):
    add("a.csv", ZINC | {"journal": "Thorax"}, ZINC | {"journal": "Chest"})
    review.decide(1, "exclude")
    review.decide(2, "include")
    [(first, second, reason)] = review.unsure()
    assert reason == "Same title, authors and year; different journal"
    review.settle(first.id, second.id, same=True)
    assert (review.unsure(), review.decisions()) == ([], {1: Decision("include")})
    assert review.record(2)["study"] == 1
    assert review.separate(second.id) == 2
    assert review.decisions()[2] == Decision("include")
    add("b.csv", ZINC)  # It is like both, which are known to differ.
    assert (review.unsure(), len(review)) == ([], 2)


def test_one_file_is_removed_and_the_rest_stay(review, add):
    add("wrong.csv", TEA, ZINC | {"abstract": ABSTRACT})
    add("right.csv", ZINC, HONEY)
    review.decide(2, "include")
    review.correct_fact(2, "design", "Cohort study")
    assert review.remove_file("wrong.csv") == 1
    assert [file[1:5] for file in review.files()] == [("right.csv", 2, 2, 0)]
    assert (review.count("shorter OR tea"), review.decisions()) == (0, {2: Decision("include")})
    assert review.document(2).value_of("design") == "Cohort study"
    with pytest.raises(NotFound):
        review.remove_file("wrong.csv")


def test_an_interrupted_file_says_so_until_it_is_added_again(review, table):
    class Stopping(Reporter):
        def advance(self, records):
            if self.counts.read > 280:
                raise KeyboardInterrupt

    file = table("a.csv", *({"title": f"Trial {k}", "pmid": 30_000_000 + k} for k in range(300)))
    with pytest.raises(KeyboardInterrupt):
        review.add_files(file, annotator=TOY, reporter=Stopping(), title_column="title")
    assert [(file.read, file.finished) for file in review.files()] == [(256, False)]
    assert "not read to their end" in review.flow_diagram()
    [added] = review.add_files(file, annotator=TOY, title_column="title")
    assert (added.read, added.new, added.finished) == (300, 300, True)


def test_damaged_records_are_counted_with_their_file(review, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"abstract": "Fine."}\n{"abstract": [3]}\n')
    [added] = review.add_files(tmp_path / "a.jsonl", annotator=TOY)
    assert (added.read, added.skipped) == (1, 1)
    assert "line 2" in added.messages[0]
    (tmp_path / "b.pdf").write_text("%PDF-1.4")
    with pytest.raises(InputError, match="PDF"):
        review.add_files(tmp_path / "b.pdf", annotator=TOY)
    assert review.files() == [added]


def test_a_withdrawn_study_is_still_counted(review, add):
    add("a.csv", ZINC | {"pmid": 30_000_001}, HONEY | {"pmid": 2}, ZINC)
    assert review.delete([30_000_001, 2]) == 1  # The second is a row's number.
    assert assert_adds_up(review)["withdrawn"] == 2


def test_corrections_count_in_search_and_outlast_new_copies(review, add):
    add("a.csv", ZINC | {"abstract": ABSTRACT})
    review.correct_labels(1, "labels", ["METHODS", "RESULTS"])
    review.correct_fact(1, "sample_size", [41])
    add("b.csv", ZINC | {"abstract": f"AIM: {ABSTRACT}", "doi": "10.1000/z"})
    assert (review.count("results:shorter"), review.count("methods:shorter")) == (1, 0)
    assert (review.document(1).value_of("sample_size"), review.record(1)["doi"]) == (
        41,
        "10.1000/z",
    )
    assert not review.copies(1)[0].document.is_corrected
    review.correct_labels(1, "labels", None)
    review.correct_fact(1, "sample_size", None)
    assert (review.count("methods:shorter"), review.document(1).value_of("sample_size")) == (1, 40)
    assert not review.document(1).is_corrected
    for scheme, labels in [("labels", ["RESULTS"]), ("labels", ["A", "B"]), ("phrases", [])]:
        with pytest.raises(InputError):
            review.correct_labels(1, scheme, labels)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "ris", "jsonl"])
def test_decisions_go_out_and_come_back(review, add, tmp_path, extension):
    twins = [ZINC | {"doi": f"10.1000/{k}"} for k in "ab"]
    add("a.csv", *twins, HONEY, TEA, TEA)
    review.decide(2, "exclude", reason="=Wrong <b>dose</b>", note="Ask; twice, née Ng")
    review.decide(3, "maybe")
    made, output = review.decisions(), tmp_path / f"out.{extension}"
    assert review.export(output) == 4
    with Review(tmp_path / "new.db", create=True) as new:
        new.add_files(output, annotator=TOY)
        assert new.decisions() == made
        assert not any(document.is_corrected for document in new.documents())
    review.decide(2, "include")
    review.undo(), review.undo(), review.decide(2, "include")
    assert review.import_decisions(output) == 2
    assert (review.decisions(), review.flow()["identified"]) == (made, 5)
    review.decide(2, "include")
    reporter = Reporter()
    review.add_files(output, annotator=TOY, reporter=reporter)
    assert review.decisions()[2] == Decision("include")
    assert "1 decision(s) differ" in reporter.messages[-1]


def test_decisions_typed_into_our_table(review, add, table, tmp_path):
    add("a.csv", ZINC, HONEY, TEA)
    review.export(tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows.append(rows[0] | {"Title": "Another study", "Authors": "Else, S."})
    for row, typed in zip(rows, (" Included", "perhaps", "", "no"), strict=True):
        row["Decision"] = typed
    with open(tmp_path / "out.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    reporter = Reporter()
    assert review.import_decisions(tmp_path / "out.csv", reporter=reporter) == 1
    said = "\n".join(reporter.messages)
    assert "line 3: the decision 'perhaps'" in said
    assert "line 5: no study of the review" in said
    with pytest.raises(InputError, match="has no decisions"):
        review.import_decisions(table("other.csv", TEA | {"abstract": "Tea."}))


def test_the_workbook_lists_merges_and_the_page_shows_decisions(review, add, tmp_path):
    add("a.csv", HONEY, ZINC | {"journal": "Thorax"}, ZINC | {"journal": "Chest"}, HONEY)
    review.decide(1, "exclude", reason="<i>Adults")
    review.export(tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx")["Merges"].values)
    assert [(row[0], row[1], row[5]) for row in rows[1:]] == [
        *((2, "First copy", 1), (2, "Merged", 4), (4, "Unsure, kept apart", 2))
    ]
    warnings = []
    assert len(list(pico_allen.read(tmp_path / "out.xlsx", on_warning=warnings.append))) == 3
    assert not [warning for warning in warnings if "Merges" in str(warning)]
    review.export(tmp_path / "out.html")
    assert "exclude · &lt;i&gt;Adults" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_the_diagram_has_the_counts_and_keeps_text_as_text(review, add, tmp_path):
    add("a&b.csv", ZINC, HONEY, TEA, TEA)
    review.decide(1, "exclude", reason="<script>\x07")
    review.decide(2, "include")
    review.export(tmp_path / "flow.svg")
    tree = ElementTree.parse(tmp_path / "flow.svg")
    texts = " ".join(each.text for each in tree.iter("{http://www.w3.org/2000/svg}text"))
    for expected in ("a&b.csv (n = 4)", "Duplicate records (n = 1)", "Not yet screened (n = 1)"):
        assert expected in texts
    assert "<script>" in texts
    assert texts.count("(n = ") == 10


def test_counts_add_up_after_any_steps(review, add):
    rng = random.Random(0)
    extras = [{}, {"journal": "Thorax"}, {"journal": "Chest"}, {"abstract": ABSTRACT}]
    for step in range(60):
        studies, files, merges = list(review.revisions()), review.files(), review.merges()
        match rng.randrange(7) if studies else 0:
            case 0 | 1:
                rows = (rng.choice([ZINC, HONEY, TEA]) | rng.choice(extras) for _ in range(3))
                add(f"{step}.csv", *rows)
            case 2:
                review.remove_file(rng.choice(files).id)
            case 3:
                review.decide(rng.choice(studies), rng.choice(["include", "exclude", None]))
            case 4:
                review.merge(rng.choice(studies), rng.choice(studies))
            case 5 if merges:
                review.separate(rng.choice(rng.choice(merges)).id)
            case _:
                review.undo()
        assert_adds_up(review)
        stored = {
            each.study: each.decision for each in review.documents() if any(each.decision or ())
        }
        assert stored == review.decisions()
        assert review.count("zinc") == sum("Zinc" in each["title"] for each in review.records())


def test_a_format_1_index_is_a_review_before_and_after_its_first_write(fixtures, path):
    shutil.copy(fixtures / "search" / "version_1.db", path)
    lines = (fixtures / "search" / "version_1.jsonl").read_text(encoding="utf-8").splitlines()
    with Review(path) as review:
        files, flow = review.files(), assert_adds_up(review)
        assert path.read_bytes() == (fixtures / "search" / "version_1.db").read_bytes()
        review.question = "Anything"
        assert (review.files(), review.flow()) == (files, flow)
        assert list(review.records()) == list(map(json.loads, lines))
        review.decide(review.next()[0]["study"], "include")
        assert assert_adds_up(review)["included"] == 1


def test_a_users_column_outlasts_a_fuller_copy_in_another_format(review, add, tmp_path):
    add("a.csv", ZINC | {"Shelf": "B4"})
    fuller = f"TY  - JOUR\nTI  - {ZINC['title']}\nPY  - 2020\nAB  - {ABSTRACT}\nER  -\n"
    (tmp_path / "b.ris").write_text(fuller)
    review.add_files(tmp_path / "b.ris", annotator=TOY)
    assert (review.document(1).abstract, review.document(1).own_fields()["Shelf"]) == (
        ABSTRACT,
        "B4",
    )


def test_a_review_counts_the_studies_that_label_does(review, add, tmp_path):
    rng = random.Random(0)
    details = {"journal": ["", "Thorax", "Chest"], "pages": ["", "1-9", "40"], "year": [2019, 2020]}
    rows = [
        rng.choice([ZINC, HONEY]) | {key: rng.choice(values) for key, values in details.items()}
        for _ in range(60)
    ]
    add("a.csv", *rows)
    finder = DuplicateFinder()
    records = pico_allen.read(tmp_path / "a.csv", on_warning=lambda _: None)
    firsts = [record["source"]["position"] for record in records if not finder.mark(record)]
    assert [review.copies(study)[0].position for study in review.revisions()] == firsts
    assert 2 < len(firsts) < 40
