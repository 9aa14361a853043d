import functools
import gzip
import http.server
import json
import pickle
import threading

import pytest
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader

import pico_allen.components  # noqa: F401
from pico_allen import InputError

CORPORA = {
    "pubmed_rct": "###1\nMETHODS\tWe gave tea.\nRESULTS\tRESULTS: Pain fell | rose.\n",
    "pubmed_pico": "###1\nDESIGN|METHODS|We gave tea.\nFINDINGS|RESULTS|Pain fell | rose.\n",
    "jsonl": json.dumps(
        {"sentences": ["We gave tea.", "Pain fell | rose."], "labels": ["METHODS", ["RESULTS"]]}
    ),
}


def reader_of(kind="abstracts", **settings):
    return DatasetReader.from_params(Params({"type": kind, **settings}))


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def labelled(text, label="A", **more):
    return {"sentences": [text], "labels": [label], **more}


def texts_of(instances):
    return [instance["sentences"].texts[0] for instance in instances]


@pytest.fixture
def server(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("kind", CORPORA)
def test_a_gzipped_windows_file_at_a_url_loses_only_its_headings(kind, tmp_path, server):
    saved = "\ufeff" + CORPORA[kind].replace("\n", "\r\n")
    (tmp_path / "train.gz").write_bytes(gzip.compress(saved.encode()))
    for reader in (reader_of(kind), reader_of()):
        (instance,) = reader.read(f"{server}/train.gz")
        assert instance["sentences"].texts == ["We gave tea.", "Pain fell | rose."]
        assert instance["labels"].labels == [("METHODS",), ("RESULTS",)]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([labelled("One."), labelled("Two.", "Z")], "line 2: unknown label 'Z'"),
        ([{"abstract": "One."}], 'line 1: has no "labels"'),
        ([{"sentences": ["One."], "labels": ["A", "A"]}], "line 1"),
        ([{"sentences": [], "labels": []}], "no usable abstracts"),
    ],
)
def test_bad_corpora_name_the_place(records, message, tmp_path):
    with pytest.raises(InputError, match=f"train.jsonl.*{message}"):
        list(reader_of(labels=["A"]).read(write(tmp_path / "train.jsonl", *records)))


def test_a_label_that_the_model_lacks_names_its_line(tmp_path):
    reader = reader_of()
    vocab = Vocabulary.from_instances(reader.read(write(tmp_path / "a.jsonl", labelled("One."))))
    (instance,) = reader.read(write(tmp_path / "b.jsonl", labelled("Two.", "B")))
    with pytest.raises(InputError, match="b.jsonl, line 1: unknown label 'B'"):
        instance.index_fields(vocab)


def test_partial_labels_become_a_mask_in_the_declared_order(tmp_path):
    record = {"sentences": ["One.", "Two.", "Three."], "labels": ["C", ["A", "C"], None]}
    reader = reader_of(labels=["A", "B", "C"])
    loader = MultiProcessDataLoader(reader, write(tmp_path / "a.jsonl", record), batch_size=1)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    (batch,) = loader
    assert batch["labels"]["allowed"].int().tolist() == [[[0, 0, 1], [1, 0, 1], [1, 1, 1]]]


LONG = "Sixty adults with knee pain were given either ginger tea or water each day for six weeks."


def test_excluded_abstracts_are_dropped_by_id_and_by_text(tmp_path, caplog):
    test = write(tmp_path / "test.jsonl", labelled(LONG), labelled("Other.", id="31234567"))
    records = [labelled(LONG.upper()), labelled("Revised.", id="31234567"), labelled("Kept.")]
    reader = reader_of(exclude=[test])
    assert texts_of(reader.read(write(tmp_path / "train.jsonl", *records))) == ["Kept."]
    assert "left out 2 abstracts" in caplog.text
    assert len(list(reader.read(test))) == 2


def test_mixed_corpora_are_mapped_repeated_and_deduplicated(tmp_path):
    paths = {
        "a": write(tmp_path / "a.jsonl", labelled(LONG, "methods"), labelled("Odd.", "other")),
        "b": write(tmp_path / "b.jsonl", labelled(LONG, "P"), labelled("New.", "P")),
    }
    use = {"label_map": {"methods": ["P", "I"], "other": []}, "repeat": 2}
    instances = list(reader_of("mixed", corpora={"a": use}).read(paths))
    assert texts_of(instances) == [LONG, LONG, "Odd.", "Odd.", "New."]
    assert [each["labels"].labels[0] for each in instances[1::2]] == [("P", "I"), None]


def test_tenths_divide_a_corpus(tmp_path):
    texts = [f"Group {'abcdefghij'[n % 10] * (2 + n // 10)} slept well." for n in range(40)]
    path = {"a": write(tmp_path / "a.jsonl", *map(labelled, texts))}
    first, rest = (
        texts_of(reader_of("mixed", corpora={"a": {"tenths": tenths}}).read(path))
        for tenths in ([0, 1, 2], list(range(3, 10)))
    )
    assert first and rest and sorted(first + rest) == sorted(texts)


def test_phrases_give_weak_sentence_labels(tmp_path):
    record = {
        "text": "Sixty adults came. We met.",
        "phrases": [{"label": "P", "start": 0, "end": 12}],
    }
    use = {"from_phrases": {"labels": ["P"], "always": ["R"], "sparse": ["M"]}}
    (instance,) = reader_of("mixed", corpora={"a": use}).read(
        {"a": write(tmp_path / "a.jsonl", record)}
    )
    assert instance["labels"].labels == [("P", "R"), ("R", "M")]


def test_unlabelled_abstracts_are_streamed_at_the_ratio(tmp_path):
    extra = [{"abstract": f"Text number {n} is here."} for n in range(2000)]
    path = tmp_path / "extra.jsonl"
    write(path, {"abstract": LONG}, *extra)
    # A reader that loaded the whole file would meet this line.
    path.write_text(path.read_text() + "{broken\n")
    test = write(tmp_path / "test.jsonl", labelled(LONG))
    reader = reader_of(unlabelled={"path": str(path), "ratio": 100}, exclude=[test])
    train = write(tmp_path / "train.jsonl", labelled("One."), labelled("Two."))
    loader = MultiProcessDataLoader(reader, train, batch_size=2)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    epochs = [[texts[0] for texts in next(iter(loader))["unlabelled"]["texts"]] for _ in range(3)]
    assert [len(epoch) for epoch in epochs] == [200] * 3
    assert len({text for epoch in epochs for text in epoch} - {LONG}) == 600
    assert pickle.loads(pickle.dumps(reader))._unlabelled.ratio == 100


def test_confusable_labels_widen_unless_the_abstract_uses_them_all(tmp_path):
    records = [{"sentences": ["One.", "Two."], "labels": list(each)} for each in ("BO", "BM")]
    reader = reader_of("mixed", corpora={"a": {"confusable": ["B", "O"]}})
    both, one = reader.read({"a": write(tmp_path / "a.jsonl", *records)})
    assert both["labels"].labels == [("B",), ("O",)]
    assert one["labels"].labels == [("B", "O"), ("M",)]
