import io
import json
import os
import tarfile

import pytest
import torch
from allennlp.models.archival import archive_model, load_archive
from allennlp.predictors import Predictor

from pico_allen import pretrained
from pico_allen.archives import container


def contents(archive):
    with tarfile.open(archive) as file:
        return {member.name: file.extractfile(member).read() for member in file if member.isfile()}


def saved(value):
    buffer = io.BytesIO()
    torch.save(value, buffer)
    return buffer.getvalue()


@pytest.fixture
def altered(archive, tmp_path):
    """A copy of the archive with some files replaced, or removed where `None` is given."""

    def alter(changes):
        files = contents(archive) | changes
        path = tmp_path / "altered.tar.gz"
        container.write(path, {name: data for name, data in files.items() if data is not None})
        return path

    return alter


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"archive.json": b'{"format": 2}'}, "format 2, and this pico_allen reads up to 1"),
        ({"archive.json": b"{}"}, "gives no format"),
        ({"archive.json": b'{"format": 1, "models": {"x": ".."}}'}, "are missing"),
        ({"config.json": None}, "no config.json"),
        ({"config.json": b"{model: importstr 'meta.json'}"}, "config.json is not JSON"),
        ({"config.json": b'{"dataset_reader": "conll2003"}'}, 'no "model"'),
        ({"config.json": b'{"dataset_reader": "conll2003", "model": "mine"}'}, "--include-package"),
        ({"meta.json": b"[]"}, "meta.json is not a JSON object"),
        ({"vocabulary/tokens.txt": b"\xff"}, "vocabulary is missing or damaged"),
        ({"vocabulary/labels.txt": b"A\n"}, "do not fit the config"),
        ({"weights.th": None}, "no weights.th"),
        ({"weights.th": b"text"}, "weights.th is damaged"),
        ({"weights.th": saved([1])}, "does not hold a model's weights"),
        ({"weights.th": saved({})}, "missing"),
        ({"../outside": b""}, "lies outside"),
        ({"config.json/inner": b""}, "both file and folder"),
    ],
)
def test_a_faulty_archive_gives_one_line(altered, tagged, error_of, changes, expected):
    path = altered(changes)
    line = error_of("evaluate", path, tagged)
    assert str(path) in line and expected in line


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"plain text",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-8] + bytes([data[-8] ^ 1]) + data[-7:],
    ],
    ids=["empty", "text", "cut short", "checksum"],
)
def test_a_damaged_file_gives_one_line(archive, tagged, tmp_path, error_of, damage):
    (tmp_path / "bad.tar.gz").write_bytes(damage(archive.read_bytes()))
    assert "bad.tar.gz: is damaged" in error_of("evaluate", tmp_path / "bad.tar.gz", tagged)


@pytest.mark.parametrize("kind", ["symbolic link", "hard link", "absolute", "huge"])
def test_unsafe_members_are_refused(tagged, tmp_path, error_of, kind):
    target = tmp_path / "target"
    member = tarfile.TarInfo(str(target) if kind == "absolute" else "member")
    member.linkname = str(target)
    member.type = {"symbolic link": b"2", "hard link": b"1"}.get(kind, b"0")
    member.size = 1 << 32 if kind == "huge" else 0
    with tarfile.open(tmp_path / "bad.tar.gz", "w:gz") as file:
        file.fileobj.write(member.tobuf())
    assert "unsafe archive" in error_of("evaluate", tmp_path / "bad.tar.gz", tagged)
    assert not target.exists()


def test_weights_cannot_run_code(altered, tagged, tmp_path, error_of):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    path = altered({"weights.th": saved({"weight": MakesAFolder()})})
    assert "objects other than weights" in error_of("evaluate", path, tagged)
    assert not (tmp_path / "made").exists()


def test_a_stock_archive_and_a_training_folder_load(altered, trained):
    stock, folder = load_archive(altered({"archive.json": None})), load_archive(trained.folder)
    torch.testing.assert_close(stock.model.state_dict(), folder.model.state_dict())


def test_vectors_are_not_read_again_at_load(archive):
    key = "model.text_field_embedder.token_embedders.tokens.pretrained_file"
    assert load_archive(archive, overrides={key: "gone.txt"}).config.as_flat_dict()[key]


def test_names_are_resolved(archive, monkeypatch):
    monkeypatch.setattr(pretrained, "resolve", {"tiny": str(archive)}.get)
    assert load_archive("tiny").config["model"]["type"] == "crf_tagger"


def test_archiving_is_reproducible_and_versioned(trained, archive, tmp_path):
    archive_model(trained.folder, archive_path=tmp_path / "again.tar.gz")
    assert (tmp_path / "again.tar.gz").read_bytes() == archive.read_bytes()
    assert json.loads(contents(archive)["archive.json"])["format"] == 1


def test_a_failed_write_leaves_the_old_archive(tmp_path):
    path = tmp_path / "model.tar.gz"
    path.write_bytes(b"old")
    with pytest.raises(FileNotFoundError):
        container.write(path, {"first": b"data", "second": tmp_path / "absent"})
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["frozen_transformer", "joint_transformer"])
def test_an_archive_of_release_0_1_0_gives_the_labels_that_it_gave_then(name, fixtures, hub_cache):
    """One carries its transformer's weights in hub/, and the other in weights.th."""
    expected = json.loads((fixtures / "archives/expected.json").read_text())
    path = fixtures / f"archives/{name}.tar.gz"
    result = Predictor.from_path(path).predict_json({"abstract": expected["abstract"]})
    assert result["labels"] == expected[name]["labels"]
    pairs = zip(result["probabilities"], result["labels"], strict=True)
    chosen = [probabilities[label] for probabilities, label in pairs]
    assert chosen == pytest.approx(expected[name]["probabilities"], abs=1e-4)
    stored = torch.load(io.BytesIO(contents(path)["weights.th"]))
    torch.testing.assert_close(dict(load_archive(path).model.state_dict()), dict(stored))
