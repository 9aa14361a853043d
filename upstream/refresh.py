"""
Save the edits that you made in upstream/unpacked into one patch.

Later patches are rewritten to fit, and upstream/unpacked is built again from the result.
"""

from __future__ import annotations

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import carry
from carry import PatchError

#: The text of each Python file, by its path in the tree.
Tree = dict[str, str]


def refresh(name: str, reason: str | None, wheels: Path) -> list[Path]:
    """Fold the edits into the patch called `name`, and return the patches that changed."""
    target = carry.HERE / "patches" / f"{Path(name).name.removesuffix('.patch')}.patch"
    if not target.exists() and not (reason and re.fullmatch(r"\d\d-[\w-]+", target.stem)):
        raise PatchError(f"there is no patch {target.stem}; a new one needs NN-name and --reason")
    if not carry.is_current():
        raise PatchError(
            "upstream/unpacked was built from other patches: copy your edits aside, "
            "run `python upstream/carry.py` and make them again"
        )
    patches = sorted({*carry.patches(), target})
    before = _trees(wheels, patches)
    edits = _edits(wheels, before[-1])
    if not edits and not (reason and target.exists()):
        raise PatchError("nothing in upstream/unpacked has been edited")

    # Carry the edits back through the later patches, from the last to the target.
    first = patches.index(target)
    after = [*before[:-1], before[-1] | edits]
    for index in range(len(patches) - 1, first, -1):
        after[index] = dict(before[index])
        for file in edits:
            merged = _merge(before[index + 1][file], before[index][file], after[index + 1][file])
            if merged is None:
                raise PatchError(
                    f"your edit of {file} touches lines that {patches[index].stem} changes: "
                    "save it into that patch or a later one"
                )
            after[index][file] = merged

    changed = []
    for index, patch in enumerate(patches[first:], first):
        old = carry.read(patch) if patch.exists() else ""
        head = f"{reason}\n\n" if reason and patch == target else old.partition("--- a/")[0]
        hunks = diff(after[index], after[index + 1])
        if not hunks:
            patch.unlink(missing_ok=True)
        elif head + hunks == old:
            continue
        else:
            carry.write(patch, head + hunks)
        changed.append(patch)
    carry.install(wheels)
    return changed


def diff(old: Tree, new: Tree) -> str:
    """A unified diff, with the one line of context that every patch has."""
    return "".join(
        line
        for file in sorted(old)
        if old[file] != new[file]
        for line in difflib.unified_diff(
            old[file].splitlines(True), new[file].splitlines(True), f"a/{file}", f"b/{file}", n=1
        )
    )


def _read_tree(root: Path) -> Tree:
    return {path.relative_to(root).as_posix(): carry.read(path) for path in root.rglob("*.py")}


def _trees(wheels: Path, patches: list[Path]) -> list[Tree]:
    """The shipped files before the first patch, and after each. A new patch changes nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        carry.copy_shipped_files(wheels, root)
        trees = [_read_tree(root)]
        for patch in patches:
            paths = carry.apply_patch(patch, root) if patch.exists() else ()
            trees.append(trees[-1] | {p.relative_to(root).as_posix(): carry.read(p) for p in paths})
    return trees


def _edits(wheels: Path, patched: Tree) -> Tree:
    """The files of `upstream/unpacked` that differ from a fresh build."""
    with tempfile.TemporaryDirectory() as scratch:
        carry.build(wheels, Path(scratch))
        built = _read_tree(Path(scratch))
    unpacked = _read_tree(carry.UNPACKED)
    edits = {}
    for file in sorted(built.keys() | unpacked.keys()):
        if built.get(file) == unpacked.get(file):
            continue
        if file not in patched or file not in unpacked:
            raise PatchError(
                f"a patch cannot hold your change to {file}: "
                "make it in upstream/added, contents.txt or moved.txt"
            )
        text = unpacked[file].removeprefix(carry.CHANGED)
        # A hunk cannot end in the middle of a line.
        edits[file] = text if text.endswith("\n") or not text else text + "\n"
    return edits


def _merge(base: str, one: str, other: str) -> str | None:
    """`base` with the changes of both `one` and `other`, or `None` if they conflict."""
    if base in (one, other):
        return other if base == one else one
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in ("one", "base", "other")]
        for path, text in zip(paths, (one, base, other), strict=True):
            carry.write(path, text)
        conflicts = subprocess.run(["git", "merge-file", "--quiet", *paths], cwd=scratch).returncode
        return None if conflicts else carry.read(paths[0])


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patch", help="a patch's name, such as 03-optimizers, or a new name")
    parser.add_argument("--reason", help="the text at the head of the patch; a new one needs it")
    args = parser.parse_args(argv)
    try:
        with tempfile.TemporaryDirectory() as wheels:
            carry.fetch(Path(wheels))
            changed = refresh(args.patch, args.reason, Path(wheels))
    except (PatchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    for patch in changed:
        print(f"{'wrote' if patch.exists() else 'removed'} upstream/patches/{patch.name}")


if __name__ == "__main__":
    main()
