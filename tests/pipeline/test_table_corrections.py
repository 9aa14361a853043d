"""A table of ours, edited or not, is labelled again by the same models or by others."""

import csv

import openpyxl
import pytest

import pico_allen
from pico_allen.api import label_records, summarise, write

TEXT = "Women were randomly assigned to ginger (n = 35) or placebo (n = 32). Nausea and pain fell."


class Marks:
    """Models that find one outcome."""

    def __init__(self, outcome):
        start = TEXT.index(outcome)
        span = {"start": start, "end": start + len(outcome)}
        self.phrase = {"label": "O", **span, "text": outcome, "probability": 0.9}

    def label(self, abstracts):
        found = {"phrases": [self.phrase], "title_phrases": [], "models": {"marks": "0"}}
        return [abstract.to_record() | found for abstract in abstracts]


def relabel(path, outcome, warnings):
    records = pico_allen.read(path, on_warning=warnings.append)
    (record,) = label_records(records, Marks(outcome))
    return record


def edit(path, changes):
    """Set cells of the first row as a spreadsheet would. `None` deletes the column."""
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            row = next(csv.DictReader(file)) | changes
        row = {key: value for key, value in row.items() if value is not None}
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row, row.values()])
        return
    book = openpyxl.load_workbook(path)
    for name, value in changes.items():
        column = [cell.value for cell in book.active[1]].index(name) + 1
        if value is None:
            book.active.delete_cols(column)
        else:
            book.active.cell(2, column).value = value
    book.save(path)


def users(record):
    return [(fact["kind"], fact["value"]) for fact in record["facts"] if fact["origin"] == "user"]


@pytest.fixture(params=["csv", "xlsx"])
def table(request, tmp_path):
    records = label_records([{"title": "Ginger", "abstract": TEXT}], Marks("Nausea"))
    write(records, path := tmp_path / f"table.{request.param}")
    return path


def test_other_models_findings_are_not_taken_for_corrections(table):
    record = relabel(table, "pain", warnings := [])
    assert (summarise(record)["Outcome"], users(record), warnings) == ("pain", [], [])


def test_edits_outlast_other_models_and_another_round(table):
    changes = {"Sample size": 70, "Arms": "ginger (35); sugar (35)", "Comparator": ""}
    edit(table, changes)
    write([relabel(table, "pain", [])], again := table.with_stem("again"))
    record = relabel(again, "Nausea", [])
    assert summarise(record).items() >= (changes | {"Outcome": "Nausea"}).items()
    assert users(record) == [("sample_size", 70), ("comparator", ""), *[("arm_size", 35)] * 2]


def test_a_table_without_checksums_keeps_its_old_cells_aside_and_says_so(table):
    edit(table, {"Checksums": None})
    record = relabel(table, "pain", warnings := [])
    assert ["no Checksums column" in str(warning) for warning in warnings] == [True]
    assert users(record) == []
    write([record], again := table.with_name("again.csv"))
    with again.open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["Outcome"], row["Outcome (original)"]) == ("pain", "Nausea")
    assert "Arms (original)" not in row
