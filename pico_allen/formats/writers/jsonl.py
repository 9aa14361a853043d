"""JSON Lines: each record as it is."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from pico_allen.record.document import Document


def write(documents: Iterable[Document], path: Path) -> None:
    """Write one line for each record."""
    # UTF-8 cannot encode a lone surrogate, so it is written as its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for document in documents:
            line = json.dumps(document.to_json(), ensure_ascii=False)
            for separator in "\x85\u2028\u2029":  # Many programs take these for line ends.
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            file.write(line + "\n")
