"""From bytes to text: a byte-order mark decides, then UTF-8, then Windows-1252."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain

from pico_allen.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# "surrogateescape" turns the stray byte B into the code point 0xDC00 + B.
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")  # left by a terminal or by grep
_STRAY = re.compile("[\udc80-\udcff]")
# Windows-1252 pairs such as É” or ß“ happen to be valid UTF-8 for the ranges left out here.
_SURELY_UTF8 = re.compile("[\x80-\u017f\u02b0-\u052f\u0800-\ud7ff\ue000-\U0010ffff]")


def with_head(chunks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """The first `size` bytes or more (fewer at the end), and the whole stream over again."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= size:
            break
    return head, chain([head] if head else [], chunks)


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding of a file that begins with `head`, if it has one."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:64:2], head[1:64:2]
    if len(odd) >= 2:
        if 0 not in even and odd.count(0) > 0.8 * len(odd):
            return "utf-16-le"
        if 0 not in odd and even.count(0) > 0.8 * len(even):
            return "utf-16-be"
    return None


def decode(
    chunks: Iterator[bytes], name: str, on_warning: Callable[[InputError], None] | None
) -> Iterator[str]:
    """
    Decode `chunks` into pieces of text that are never empty and end their lines with line feeds.

    The fallback to Windows-1252 applies only to the bytes that need it, so one stray byte in a
    UTF-8 file, or two joined files in different encodings, garble nothing.
    """
    head, chunks = with_head(chunks, 4)
    encoding = wide_encoding(head) or "utf-8"
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    lines, held = 0, ""
    for chunk in chain(chunks, [b""]):
        text = held + decoder.decode(chunk, final=not chunk)
        held = ""
        if "\r" in text:
            if chunk and text.endswith("\r"):
                held = "\r\r" if text.endswith("\r\r") else "\r"
                text = text.removesuffix(held)
            # The first form is what a second conversion to Windows line ends leaves.
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\x1b" in text:
            text = _COLOUR.sub("", text)
        if not text.isascii():
            # Joined files have marks in the middle too.
            text = text.replace("\ufeff", "")
            fault = _first_fault(text, encoding)
            if fault >= 0:
                if on_warning is not None:
                    line = lines + text.count("\n", 0, fault) + 1
                    on_warning(InputError(_describe(encoding), name, f"line {line}"))
                    on_warning = None
                text = _repair(text) if encoding == "utf-8" else text
        if text:
            lines += text.count("\n")
            yield text


def _first_fault(text: str, encoding: str) -> int:
    if encoding != "utf-8":
        return text.find("\ufffd")
    try:
        text.encode("utf-8")
    except UnicodeEncodeError as error:
        return error.start
    return -1


def _describe(encoding: str) -> str:
    if encoding == "utf-8":
        return "bytes that are not UTF-8, here and further on, were read as Windows-1252"
    return f"characters that are not valid {encoding.upper()} were replaced"


def _repair(text: str) -> str:
    if not _SURELY_UTF8.search(text):
        return text.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return _STRAY.sub(lambda stray: _WINDOWS_1252[ord(stray[0])], text)
