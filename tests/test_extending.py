"""The examples in `docs/extending.md`, run as they are written."""

import csv
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")


def test_a_format_is_one_file_and_a_fact_is_one_annotator(tmp_path):
    for code, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(code)
    study = re.search(r"`(STUDY\|.*?)`", PAGE)[1]
    (tmp_path / "studies.txt").write_text(f"{study}\nSTUDY|No abstract\n")
    command = shlex.split(re.search(r"(?m)^allennlp label .*", PAGE)[0])
    path = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
    finished = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "studies.txt, line 2: a study needs a title" in finished.stderr
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["Title"], row["Dose"]) == ("Zinc for colds", "25 mg")
