import json
import pickle
import subprocess
import sys

import pytest

import pico_allen

pd = pytest.importorskip("pandas")

TEXT = "We gave tea to 40 adults with gout. Pain fell."


@pytest.fixture(scope="module")
def model(tiny_archive):
    return pico_allen.load(tiny_archive)


def test_a_dataframes_rows_are_labelled_and_a_missing_abstract_is_empty(model):
    frame = pd.DataFrame(
        {"id": [7, 8, 9], "Title": ["Tea", None, "Gin"], "Abstract": [TEXT, float("nan"), pd.NA]},
        index=[30, 20, 10],
    ).assign(seen=pd.to_datetime(["2020-01-01", None, None]))
    found = model.predict(frame)
    assert [each["labels"] for each in found] == [model.predict(TEXT)["labels"], [], []]
    assert [(each["id"], each["title"]) for each in found] == [(7, "Tea"), (8, ""), (9, "Gin")]
    assert [each["labels"] for each in model.predict(frame.Abstract)] == [
        e["labels"] for e in found
    ]
    assert list(model.stream(frame)) == found
    assert model.predict(frame[:0]) == []
    with pytest.raises(pico_allen.InputError, match="no column of abstracts; rename one of 'id'"):
        model.predict(frame.drop(columns="Abstract"))


def test_a_table_of_results_is_a_corpus_again(model, example_records):
    found = model.predict(example_records[:3])
    table = found.to_dataframe()
    assert len(table) == sum(len(each["sentences"]) for each in found)
    row = table[table.record == 1].iloc[2]
    assert (row.sentence, row.label) == (found[1]["sentences"][2], found[1]["labels"][2])
    assert (
        row.probability
        == row[f"probability_{row.label}"]
        == found[1]["probabilities"][2][row.label]
    )
    shuffled = table.assign(id=table.record).sample(frac=1, random_state=0)
    again = sorted(model.predict(shuffled), key=lambda record: record["id"])
    assert [each["gold_labels"] for each in again] == [each["labels"] for each in found]


def test_phrases_get_a_row_each_and_are_highlighted_safely():
    found = pico_allen.load("phrases").predict({"title": "<script>$5 tea", "abstract": TEXT})
    table = pico_allen.to_dataframe([found])
    assert (
        list(table[table.field == "abstract"].text) == [p["text"] for p in found["phrases"]] != []
    )
    page = found._repr_html_()
    assert "<script>" not in page and "&lt;" in page
    assert f'{found["phrases"][-1]["text"]} <b style="font-size:75%">' in page


def test_results_are_still_plain_data(model):
    found = model.predict([TEXT] * 12)
    assert json.loads(json.dumps(found)) == pickle.loads(pickle.dumps(found)) == found
    assert "Showing 10 of 12" in found._repr_html_() and found[:2]._repr_html_().count("tea") == 2
    with pytest.raises(pico_allen.InputError, match="record 0: is not a labelled record"):
        pico_allen.to_dataframe([{"abstract": TEXT}])


def test_a_dataset_is_read_with_the_names_of_its_classes(model, tiny_archive):
    datasets = pytest.importorskip("datasets")
    names = datasets.Sequence(datasets.ClassLabel(names=["RESULTS", "METHODS"]))
    data = datasets.Dataset.from_dict(
        {"sentences": [["We gave tea.", "Pain fell."]], "labels": [[1, 0]]}
    )
    data = data.cast_column("labels", names).with_format("numpy")
    assert model.predict(data)[0]["gold_labels"] == ["METHODS", "RESULTS"]
    assert pico_allen.evaluate(model, data) == pico_allen.evaluate(
        tiny_archive,
        [{"sentences": ["We gave tea.", "Pain fell."], "labels": ["Methods", "results"]}],
    )
    assert model.predict(datasets.Dataset.from_dict({"text": [TEXT, None]}))[1]["labels"] == []
    with pytest.raises(pico_allen.InputError, match="one split of the dataset: train"):
        model.predict(datasets.DatasetDict({"train": data}))


def test_evaluate_gives_the_scores_of_training(tiny_archive, fixtures):
    metrics = json.loads(tiny_archive.with_name("metrics.json").read_text())
    found = pico_allen.evaluate(tiny_archive, fixtures / "corpora/headed_roles/dev.txt")
    assert found["span_f1"] == metrics["best_validation_span_f1"]
    with pytest.raises(pico_allen.InputError, match="^data, record 1: unknown label 'Z'"):
        pico_allen.evaluate(tiny_archive, [{"sentences": ["Tea."], "labels": ["Z"]}])


def test_pandas_is_not_needed():
    code = (
        "import sys; sys.modules['pandas'] = None\n"
        "from pico_allen.notebooks import frames, results\n"
        "assert not frames.is_frame([]); results.Results().to_dataframe()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith("a DataFrame needs pandas: pip install pandas\n")


def test_the_example_notebook_runs(fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((fixtures.parent / "examples/own_labels.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["scores"]["sentence_f1"] >= 0.75
    assert names["baseline"].label_names == ["why", "how", "what"]
