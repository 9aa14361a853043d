import json
import logging

import pytest
import xlsxwriter

import pico_allen
from pico_allen.commands.main import main
from pico_allen.formats.readers.corpus import read_corpus

ROWS = [
    ["abstract_id", "sentence", "label"],
    [11, "We gave tea, and café au lait.", "Methods"],
    [11, "Pain fell.", "Results"],
    [12, "We gave gin.", "Methods"],
    [12, "Sleep was short.", "Results"],
]
WANTED = [
    {"id": "11", "sentences": [ROWS[1][1], "Pain fell."], "labels": ["Methods", "Results"]},
    {
        "id": "12",
        "sentences": ["We gave gin.", "Sleep was short."],
        "labels": ["Methods", "Results"],
    },
]


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level(logging.WARNING)

    def run(text, encoding="utf-8", format=None):
        (tmp_path / "mine").write_text(text, encoding=encoding)
        return [abstract.record for abstract, _ in read_corpus(tmp_path / "mine", format)]

    return run


@pytest.mark.parametrize(
    ("separator", "encoding", "above", "format"),
    [
        ("\t", "utf-8", "", "pubmed_rct"),
        (";", "cp1252", "My corpus, version 2\n\n", None),
        (",", "utf-16", "", "jsonl"),
    ],
)
def test_separators_encodings_and_titles_make_no_difference(
    separator, encoding, above, format, read, tmp_path
):
    quote = '"{}"' if separator == "," else "{}"
    text = above + "".join(separator.join(map(quote.format, row)) + "\n" for row in ROWS)
    assert read(text, encoding, format) == WANTED
    assert list(pico_allen.read(tmp_path / "mine", with_source=False)) == WANTED


def test_a_workbook_names_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "mine.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["My corpus"], [], ["PMID", "Text", "Class"], *ROWS[1:]]):
            sheet.write_row(number, 0, row)
    found = list(read_corpus(tmp_path / "mine.xlsx"))
    assert [(each.record, place) for each, place in found] == list(
        zip(WANTED, ["row 4", "row 6"], strict=True)
    )


def test_slips_in_labels_are_mended_or_named(read, caplog):
    found = read("id,sentence,label\n1,A a.,Aim\n1,B b., Aim \n1,C c.,AIM\n1,D d.,\n,E e.,2.0\n")
    assert found[0]["labels"] == ["Aim", "Aim", "Aim", None, "2"]
    for warning in (
        "line 4: the row has the label 'AIM'",
        "line 5: the row has no label",
        "line 6: the row has no id",
    ):
        assert warning in caplog.text


def test_rows_out_of_order_are_sorted_or_named(read, caplog):
    numbered = (
        "id,sentence_number,sentence,label\n1,10,C.,z\n2,1,D.,x\n1,2,B.,y\n1,1,A.,x\n1,1,A.,y\n"
    )
    assert [(r["sentences"], r["labels"]) for r in read(numbered)] == [
        (["A.", "B.", "C."], [["x", "y"], "y", "z"]),
        (["D."], ["x"]),
    ]
    assert not caplog.text
    assert read("id,sentence,label\n1,A.,x\n2,D.,x\n1,B.,y\n")[0]["sentences"] == ["A.", "B."]
    assert "line 4: the row is apart from its abstract's earlier rows" in caplog.text


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("a; b", ["a", "b"]),
        ("['a', 'b']", ["a", "b"]),
        ("b, a", ["b", "a"]),
        ("a, setting", "a, setting"),
    ],
)
def test_a_cell_may_have_several_labels(cell, labels, read):
    assert read(f'id,sentence,label\n1,A.,a\n1,B.,b\n1,C.,"{cell}"\n')[0]["labels"][2] == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sentence\tlabel\nA.\tx\n", "line 1: needs a column to say which abstract"),
        ("id,sentence,rating\n1,A.,x\n", "line 1: needs a column to give each sentence's label"),
        ("nr\tsatz\tklasse\n1\tA.\tx\n", "line 1: a corpus needs a row for each sentence"),
        ("id,sentence,label\n1,A.,x\n1,,y\n", "line 3: the row has a label but no sentence"),
        ("id,sentence,label\n,A.,x\n", "line 2: the row does not say which abstract"),
        ("id,sentence,label\n1,A, b.,x\n1,B.,x\n", "line 2: the row has 4 cells"),
        ("id,position,sentence,label\n1,1,A.,x\n1,1,B.,x\n", "line 3: .* in this place, at line 2"),
        ("id,position,sentence,label\n1,first,A.,x\n", "line 2: .* number under 'position'"),
    ],
)
def test_faults_name_their_row(text, cause, read):
    with pytest.raises(pico_allen.InputError, match=f"mine, {cause}"):
        read(text)


def test_text_and_label_are_whole_abstracts_unless_ids_repeat(tmp_path):
    for ids, count in (("1234", 4), ("1122", 2)):
        (tmp_path / "a.csv").write_text(
            "id,text,label\n" + "".join(f"{n},Tea helps.,1\n" for n in ids)
        )
        assert len(list(pico_allen.read(tmp_path / "a.csv"))) == count


def test_integer_labels_in_json(read):
    assert read('{"sentences": ["A.", "B."], "labels": [0, [1, 2.0]]}\n')
    abstract = pico_allen.Document.from_json(
        {"sentences": ["A.", "B."], "labels": [0, [1, 2.0]]}
    ).text
    assert abstract.labels == [("0",), ("1", "2")]


def phrases_in(record):
    return [(p["label"], record["abstract"][p["start"] : p["end"]]) for p in record["phrases"]]


@pytest.mark.parametrize(
    "tags", ["B-I I-I B-I O B-P B-P", "B-I E-I S-I O S-P S-P", "I-I I-I B-I O I-P I-P"]
)
@pytest.mark.parametrize("between", [" ", "\t", " NN "])
def test_conll(tags, between, read):
    lines = [
        between.join(pair)
        for pair in zip(["Green", "tea", "#", "for", "adults", "Men"], tags.split(), strict=True)
    ]
    block = "\n".join([*lines[:5], "", lines[5]])
    first, second = read(
        f"-DOCSTART- -X- O O\n\n{block}\n\n# newdoc id = 77\n{block}\n", format="jsonl"
    )
    assert phrases_in(first) == [("I", "Green tea"), ("I", "#"), ("P", "adults"), ("P", "Men")]
    assert second == first | {"id": "77"} and first["sentences"] == [
        "Green tea # for adults",
        "Men",
    ]
    assert len(read(block)) == 2


def test_a_conll_line_without_a_tag_is_named(read):
    with pytest.raises(pico_allen.InputError, match="line 21: expected a token and a tag .* 'gin'"):
        read("tea B-I\n" * 20 + "gin\n")


def test_split_corpus_writes_splits_and_finds_overlap(fixtures, tmp_path, capsys):
    corpus = str(fixtures / "corpora/headed_roles/train.txt")
    assert (
        main(
            [
                "split-corpus",
                corpus,
                corpus.replace("headed_roles", "nicta_piboso"),
                "-o",
                str(tmp_path),
            ]
        )
        == 0
    )
    assert "No abstract is in two splits" in capsys.readouterr().out
    parts = json.loads((tmp_path / "report.json").read_text())["parts"]
    assert sum(part["abstracts"] for part in parts.values()) == 12
    assert sum(part["copies"] for part in parts.values()) == 6
    dev = [each for each, _ in read_corpus(tmp_path / "dev.jsonl")]
    assert parts["dev"]["labels"]["RESULTS"] == sum(each.labels.count(("RESULTS",)) for each in dev)

    assert main(["split-corpus", corpus, str(tmp_path / "dev.jsonl")]) == 0
    assert (
        f"{len(dev)} abstracts of {tmp_path}/dev.jsonl are also in {corpus}"
        in capsys.readouterr().out
    )
    assert main(["split-corpus", str(tmp_path / "train.jsonl"), "-o", str(tmp_path)]) == 1
    assert "is also an input" in capsys.readouterr().err
