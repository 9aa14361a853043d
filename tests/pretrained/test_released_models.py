"""The models of the last release, and the indexes that they made, go on working."""

import json
import shutil
import subprocess

import pytest

import pico_allen
from pico_allen.commands.main import main
from pico_allen.files import checksum
from pico_allen.pretrained import NAMES, resolve
from pico_allen.review.index import Index

RELEASE = "a3f8460"


@pytest.mark.parametrize("name", NAMES)
def test_a_released_archive_gives_what_the_release_gave(name, fixtures, example_records, tmp_path):
    command = ["git", "show", f"{RELEASE}:pico_allen/pretrained/{name}.tar.gz"]
    shown = shutil.which("git") and subprocess.run(
        command, cwd=fixtures, capture_output=True, check=False
    )
    if not shown or shown.returncode:
        pytest.skip("the released archives are only in the repository's history")
    (tmp_path / "old.tar.gz").write_bytes(shown.stdout)
    found = [
        each.get("labels") or [phrase["text"] for phrase in each["title_phrases"] + each["phrases"]]
        for each in pico_allen.load(tmp_path / "old.tar.gz").predict(example_records)
    ]
    assert found == json.loads((fixtures / "archives/released_models.json").read_text())[name]


def test_an_old_index_takes_records_from_todays_models(fixtures, tmp_path):
    path = shutil.copy(fixtures / "search/version_1.db", tmp_path)
    with Index(path) as index:
        before = list(index.records())
    assert main(["index", str(path), str(fixtures / "exports/pubmed.nbib")]) == 0
    with Index(path) as index:
        after = list(index.records())
        assert index.count("objective:covid-19 methods:randomi* year:2020") == 1
    assert after[: len(before)] == before
    assert after[-1]["models"] == {name: checksum(resolve(name)) for name in NAMES}
