"""Characters that documents cannot hold."""

from __future__ import annotations

import re

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_FORBIDDEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with every kind of line break as `\\n`, and U+FFFD for other control characters."""
    if text.isprintable():
        return text
    return _FORBIDDEN.sub("\ufffd", _LINE_BREAK.sub("\n", text))
