import difflib
from pathlib import Path
from runpy import run_path

import allennlp
import pytest

UPSTREAM = Path(__file__).parents[2] / "upstream"
carry = run_path(str(UPSTREAM / "carry.py"))
OLD = [f"line {number}\n" for number in range(20)]
NEW = ["first\n", *OLD[:8], "-- changed\n", "\n", *OLD[10:19]]


@pytest.fixture
def patch(tmp_path):
    path = tmp_path / "change.patch"
    path.write_text("The reason.\n\n" + "".join(difflib.unified_diff(OLD, NEW, "a/x", "b/x", n=1)))
    return path


def test_a_patch_gives_the_text_that_it_was_made_from(patch, tmp_path):
    (tmp_path / "x").write_text("".join(OLD))
    assert carry["apply_patch"](patch, tmp_path) == {tmp_path / "x"}
    assert (tmp_path / "x").read_text() == "".join(NEW)


def test_a_patch_that_does_not_match_fails_and_changes_nothing(patch, tmp_path):
    text = "".join(OLD).replace("line 9", "other")
    (tmp_path / "x").write_text(text)
    with pytest.raises(carry["PatchError"], match="change.patch does not apply to x at line 8"):
        carry["apply_patch"](patch, tmp_path)
    assert (tmp_path / "x").read_text() == text


def test_the_installed_tree_has_its_licence_and_marks_changed_files():
    package = Path(allennlp.__file__).parent
    assert "Apache License" in (package / "LICENSE").read_text()
    assert "AllenNLP 2.10.1" in (package / "NOTICE").read_text()
    assert (package / "models/archival.py").read_text().startswith(carry["CHANGED"])


def test_every_patch_is_in_the_manual():
    manual = (UPSTREAM.parent / "docs/upstream.md").read_text()
    patches = [path.stem for path in UPSTREAM.glob("patches/*.patch")]
    assert patches and [name for name in patches if name not in manual] == []
