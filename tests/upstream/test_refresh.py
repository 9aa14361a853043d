"""The maintainers' commands, run on a copy of them that carries two tiny wheels."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

UPSTREAM = Path(__file__).parents[2] / "upstream"
STOCK = "".join(f"line{number} = {number}\n" for number in range(1, 13))
HEADER = "--- a/allennlp/x.py\n+++ b/allennlp/x.py\n"
PATCHES = {
    "01-first": f"First.\n\n{HEADER}@@ -1,2 +1,2 @@\n-line1 = 1\n+line1 = 100\n line2 = 2\n",
    "03-last": f"Last.\n\n{HEADER}@@ -11,2 +11,2 @@\n line11 = 11\n-line12 = 12\n+line12 = 1200\n",
}


def run(upstream, script, *arguments):
    return subprocess.run(
        [sys.executable, upstream / script, *arguments],
        env=os.environ | {"PIP_NO_INDEX": "1"},
        capture_output=True,
        text=True,
    )


def wheel(folder, package):
    """Write a wheel, and return its line of requirements.txt."""
    path, info = folder / f"{package}-1-py3-none-any.whl", f"{package}-1.dist-info"
    with zipfile.ZipFile(path, "w") as file:
        file.writestr(f"{package}/x.py", STOCK)
        file.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        file.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        file.writestr(f"{info}/LICENSE", "")
        file.writestr(f"{info}/RECORD", "")
    return f"{path.as_uri()} --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "NOTICE").touch()
    upstream = root / "upstream"
    (upstream / "patches").mkdir(parents=True)
    for script in ("carry.py", "refresh.py"):
        shutil.copy(UPSTREAM / script, upstream)
    for name, text in PATCHES.items():
        (upstream / f"patches/{name}.patch").write_text(text)
    (upstream / "requirements.txt").write_text(
        wheel(root, "allennlp") + wheel(root, "allennlp_models")
    )
    (upstream / "contents.txt").write_text("+ allennlp\n+ allennlp_models\n")
    (upstream / "moved.txt").touch()
    result = run(upstream, "carry.py")
    assert result.returncode == 0, result.stderr
    return root


@pytest.fixture
def upstream(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project") / "upstream"


def edit(upstream, old, new):
    path = upstream / "unpacked/allennlp/x.py"
    path.write_text(path.read_text().replace(old, new))
    return path.read_text()


def patches(upstream):
    return {path.stem: path.read_text() for path in upstream.glob("patches/*")}


def test_an_edit_joins_an_early_patch_and_the_later_one_still_applies(upstream):
    edited = edit(upstream, "line5 = 5\n", "line5 = 5\nadded = True\n")
    result = run(upstream, "refresh.py", "01-first")
    assert result.returncode == 0, result.stderr
    saved = patches(upstream)
    assert saved["01-first"].startswith(PATCHES["01-first"])
    assert "+added = True\n" in saved["01-first"]
    assert saved["03-last"] == PATCHES["03-last"].replace("-11,2 +11,2", "-12,2 +12,2")
    shutil.rmtree(upstream / "unpacked")
    assert run(upstream, "carry.py").returncode == 0
    assert (upstream / "unpacked/allennlp/x.py").read_text() == edited


def test_a_new_name_makes_a_patch(upstream):
    edit(upstream, "line5 = 5", "line5 = 500")
    result = run(upstream, "refresh.py", "02-middle", "--reason", "Why.")
    assert result.stdout == "wrote upstream/patches/02-middle.patch\n"
    hunk = "@@ -4,3 +4,3 @@\n line4 = 4\n-line5 = 5\n+line5 = 500\n line6 = 6\n"
    assert patches(upstream) == PATCHES | {"02-middle": f"Why.\n\n{HEADER}{hunk}"}


def test_a_patch_that_is_undone_is_removed(upstream):
    edit(upstream, "line1 = 100", "line1 = 1")
    assert run(upstream, "refresh.py", "01-first").stdout.startswith("removed ")
    assert patches(upstream) == {"03-last": PATCHES["03-last"]}


@pytest.mark.parametrize(
    ("name", "new", "touched", "expected"),
    [
        ("01-first", "= 7", None, "touches lines that 03-last changes"),
        ("02-absent", "= 7", None, "there is no patch 02-absent"),
        ("03-last", "= 1200", None, "nothing in upstream/unpacked has been edited"),
        ("03-last", "= 7", "unpacked/allennlp/new.py", "cannot hold your change to allennlp/new"),
        ("03-last", "= 7", "moved.txt", "was built from other patches"),
    ],
)
def test_a_refusal_is_one_line_and_loses_nothing(upstream, name, new, touched, expected):
    edited = edit(upstream, "= 1200", new)
    if touched:
        (upstream / touched).write_text("# Changed.\n")
    result = run(upstream, "refresh.py", name)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert expected in result.stderr.splitlines()[-1]
    assert patches(upstream) == PATCHES
    assert (upstream / "unpacked/allennlp/x.py").read_text() == edited
