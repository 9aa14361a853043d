"""Fetch the pinned AllenNLP wheels, patch them and leave the result in `upstream/unpacked`."""

from __future__ import annotations

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

HERE = Path(__file__).resolve().parent
UNPACKED = HERE / "unpacked"
STAMP = UNPACKED / "fingerprint"
PACKAGES = ("allennlp", "allennlp_models")
CHANGED = "# Changed by pico_allen: see the NOTICE file of this package.\n"
ALIAS = '''\
"""Another name for `{module}`."""

import importlib
import sys

sys.modules[__name__] = importlib.import_module("{module}")
'''
HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@")


class PatchError(Exception):
    """A patch does not match the text that it was written for."""


def patches() -> list[Path]:
    """The patches, in the order in which they apply."""
    return sorted(HERE.glob("patches/*.patch"))


def apply_patch(patch: Path, root: Path) -> set[Path]:
    """Apply a unified diff to the files under `root`, exactly or not at all, and return them."""
    _reason, *sections = re.split(r"^--- a/.*\n\+\+\+ b/(.*)\n", read(patch), flags=re.M)
    if not sections:
        raise PatchError(f"{patch.name} changes nothing")
    results = {}
    for name, hunks in zip(sections[::2], sections[1::2], strict=True):
        if not (root / name).is_file():
            raise PatchError(f"{patch.name} does not apply: there is no {name}")
        lines = read(root / name).splitlines(keepends=True)
        for start, old, new in reversed(list(_hunks(hunks))):
            if lines[start : start + len(old)] != old:
                raise PatchError(f"{patch.name} does not apply to {name} at line {start + 1}")
            lines[start : start + len(old)] = new
        results[root / name] = "".join(lines)
    for path, text in results.items():
        write(path, text)
    return set(results)


def _hunks(text: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each hunk's first line (counted from 0), its old lines and its new lines."""
    for hunk in re.split(r"^(?=@@ )", text, flags=re.M)[1:]:
        header, *lines = hunk.splitlines(keepends=True)
        match = HUNK_HEADER.match(header)
        if match is None:
            raise PatchError(f"malformed hunk header: {header.strip()}")
        # Editors strip the space from an empty line of context.
        lines = [" \n" if line == "\n" else line for line in lines]
        old = [line[1:] for line in lines if line[0] in " -"]
        new = [line[1:] for line in lines if line[0] in " +"]
        yield int(match[1]) - bool(old), old, new


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def copy_shipped_files(wheels: Path, target: Path) -> None:
    """Copy the files that `contents.txt` keeps."""
    lines = read(HERE / "contents.txt").splitlines()
    rules = [(line[0] == "+", line[2:]) for line in lines if line.startswith(("+ ", "- "))]
    for _, prefix in rules:
        if not (wheels / prefix).exists():
            raise PatchError(f"contents.txt names {prefix}, which the wheels do not have")
    for path in wheels.rglob("*"):
        name = PurePosixPath(path.relative_to(wheels).as_posix())
        verdicts = [keep for keep, prefix in rules if name.is_relative_to(prefix)]
        if path.is_file() and verdicts and verdicts[-1]:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)


def build(wheels: Path, target: Path) -> None:
    """Make the tree that we ship in `target`, from the wheels as installed in `wheels`."""
    copy_shipped_files(wheels, target)
    changed: set[Path] = set()
    for patch in patches():
        changed |= apply_patch(patch, target)
    for path in changed:
        write(path, CHANGED + read(path))
    for path in HERE.glob("added/**/*.py"):
        shutil.copyfile(path, target / path.relative_to(HERE / "added"))
    for old, new in re.findall(r"^(\w\S*) +(\S+)$", read(HERE / "moved.txt"), flags=re.M):
        write(target / f"{old.replace('.', '/')}.py", ALIAS.format(module=new))
    for package in PACKAGES:
        (licence,) = wheels.glob(f"{package}-*.dist-info/LICENSE")
        shutil.copyfile(licence, target / package / "LICENSE")
        shutil.copyfile(HERE.parent / "NOTICE", target / package / "NOTICE")


def _fingerprint() -> str:
    digest = hashlib.sha256((HERE.parent / "NOTICE").read_bytes())
    for pattern in ("*.txt", "carry.py", "patches/*.patch", "added/**/*.py"):
        for path in sorted(HERE.glob(pattern)):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def is_current() -> bool:
    """Whether `upstream/unpacked` was built from the files that are in `upstream/` now."""
    return STAMP.is_file() and read(STAMP) == _fingerprint()


def fetch(wheels: Path) -> None:
    """Install the pinned wheels, and nothing else, in the folder `wheels`."""
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", "--no-compile", "--no-user", "--require-hashes"]
    command += ["--target", str(wheels), "--requirement", str(HERE / "requirements.txt")]
    subprocess.run(command, check=True)


def install(wheels: Path) -> None:
    """Build `upstream/unpacked` from `wheels`. It is replaced only by a complete tree."""
    with tempfile.TemporaryDirectory(prefix="unpacked-", dir=HERE) as scratch:
        tree = Path(scratch, "tree")
        build(wheels, tree)
        write(tree / STAMP.name, _fingerprint())
        if UNPACKED.exists():
            UNPACKED.rename(Path(scratch, "old"))
        tree.rename(UNPACKED)


def unpack() -> Path:
    """Bring `upstream/unpacked` up to date."""
    if not is_current():
        with tempfile.TemporaryDirectory() as wheels:
            fetch(Path(wheels))
            install(Path(wheels))
    return UNPACKED


if __name__ == "__main__":
    try:
        print(unpack())
    except (PatchError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
