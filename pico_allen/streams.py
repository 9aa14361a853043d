"""Open a path, a URL or standard input as bytes or text, however it was saved."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, BinaryIO, TypeVar, cast

from pico_allen.errors import InputError, OnFault

Location = str | os.PathLike[str]
Piece = TypeVar("Piece", str, bytes, tuple[Any, ...])

#: The longest line, and the largest record, in characters.
MAX_RECORD_SIZE = 16 * 2**20
#: Compressed input may grow to this many bytes, or `MAX_EXPANSION` times its size if that is more.
FREE_EXPANSION = 256 * 2**20
MAX_EXPANSION = 200
#: Likewise for its lines, each of which takes time. Exports have fewer than one for each byte.
FREE_LINES = 500_000
MAX_LINES_PER_BYTE = 25

_CHUNK_SIZE = 2**16
_TIMEOUT_SECONDS = 60
_UNPACK = "if the file is sound, unpack it first"
# A chunk that ends in one of these may have been cut inside a character or a line end.
_UNFINISHED = bytes(range(128, 256)) + b"\r"
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class LineTooLong(InputError):
    """A line passed `MAX_RECORD_SIZE`. It was skipped, and the stream can go on."""


def is_url(path: Location) -> bool:
    """Whether `path` is an http or https address."""
    return isinstance(path, str) and path[:8].lower().startswith(("http://", "https://"))


def display_name(path: Location) -> str:
    """What messages and `source` call `path`."""
    name = os.fsencode(path).decode("utf-8", "replace")
    return "standard input" if name == "-" else name


@contextmanager
def open_binary(path: Location) -> Iterator[BinaryIO]:
    """Open a file, an http(s) URL or `"-"` (standard input), undoing gzip if it is there."""
    with open_chunks(path) as chunks:
        yield cast(BinaryIO, io.BufferedReader(_ChunkReader(chunks), _CHUNK_SIZE))


@contextmanager
def open_text(path: Location, *, on_warning: OnFault | None = None) -> Iterator[TextStream]:
    """
    Like `open_binary`, but decoded, with no byte-order mark, and every line end as a line feed.

    `on_warning` is told of the first line that is not valid Unicode.
    """
    name = display_name(path)
    with open_chunks(path) as chunks:
        yield TextStream(decode(chunks, name, on_warning), name)


@contextmanager
def open_chunks(path: Location, name: str | None = None) -> Iterator[Iterator[bytes]]:
    """The decompressed bytes of `path`, in pieces, each handed over as soon as it arrives."""
    name = name or display_name(path)
    with ExitStack() as stack:
        if is_url(path):
            chunks = _download(str(path), name)
        elif os.fspath(path) == "-":
            chunks = _read(getattr(sys.stdin, "buffer", sys.stdin), name)
        else:
            try:
                chunks = _read(stack.enter_context(open(path, "rb")), name)
            except FileNotFoundError:
                raise InputError("no such file", name) from None
            except IsADirectoryError:
                raise InputError("is a folder; give the name of a file", name) from None
            except (OSError, ValueError) as error:
                raise InputError(f"cannot be read: {_reason(error)}", name) from None
        yield _decompress(chunks, name)


def with_head(
    pieces: Iterator[Piece], empty: Piece, is_enough: Callable[[Piece], bool]
) -> tuple[Piece, Iterator[Piece]]:
    """The start of a stream, and the whole stream again, in which any fault keeps its place."""
    head, fault = empty, None
    try:
        while not is_enough(head) and (piece := next(pieces, empty)):
            head += piece
    except InputError as error:
        if not head:
            raise
        fault = error

    def again() -> Iterator[Piece]:
        yield from [head] if head else []
        if fault is not None:
            raise fault
        yield from pieces

    return head, again()


def decode(chunks: Iterator[bytes], name: str, on_warning: OnFault | None) -> Iterator[str]:
    """`chunks` as pieces of text that are never empty and end their lines with line feeds."""
    head, chunks = with_head(chunks, b"", lambda head: len(head) >= 4)
    if not (encoding := json.detect_encoding(head)).startswith("utf-8"):
        chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
    lines, held = 0, b""
    for chunk in chain(chunks, [b""]):
        data = held + chunk
        end = len(data.rstrip(_UNFINISHED)) if chunk and len(held) < MAX_RECORD_SIZE else len(data)
        data, held = data[:end], data[end:]
        # The first form is what a second conversion to Windows line ends leaves.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        for text, is_unicode in _as_text(data.replace(codecs.BOM_UTF8, b"")):
            if on_warning is not None and not is_unicode:
                cause = "bytes that are not UTF-8, here and further on, were read as Windows-1252"
                on_warning(InputError(cause, name, f"line {lines + 1}"))
                on_warning = None
            lines += text.count("\n")
            if text := _TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text:
                yield text


def _as_text(data: bytes) -> Iterator[tuple[str, bool]]:
    """The text, and whether it was UTF-8. Joined exports may differ, so each line has its say."""
    if data.isascii():
        yield data.decode(), True
        return
    from charset_normalizer import from_bytes

    # Given a longer sample to judge, the library takes some valid UTF-8 for Windows-1252.
    found = from_bytes(data, 1, 1, threshold=10, cp_isolation=["utf_8", "cp1252"]).best()
    is_unicode = found is not None and found.encoding == "utf_8"
    if is_unicode or len(lines := data.splitlines(keepends=True)) == 1:
        yield data.decode(found.encoding if found else "utf-8", "replace"), is_unicode
    else:
        yield from chain.from_iterable(map(_as_text, lines))


class TextStream(io.TextIOWrapper):
    """
    A text file that counts and limits its lines.

    # Attributes

    head : `str`
        The first part of the text, where a reader needs to look ahead.
    pieces : `Iterator[str]`
        The text in pieces of any size, for a format that is not made of lines.
    """

    def __init__(self, pieces: Iterator[str], name: str, head: str = "") -> None:
        raw = _ChunkReader(map(str.encode, pieces), name)
        super().__init__(io.BufferedReader(raw, _CHUNK_SIZE), "utf-8", newline="\n")
        self.head = head
        self.pieces = pieces
        #: The number of the line that was last returned.
        self.line_number = 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        try:
            line = rest = super().readline(MAX_RECORD_SIZE + 1 if size < 0 else size)
            while len(line) > MAX_RECORD_SIZE and rest and not rest.endswith("\n"):
                rest = super().readline(_CHUNK_SIZE)
        except InputError as error:
            place = f"line {self.line_number + 1}" if self.line_number else None
            raise error.at(self.name, place) from None
        self.line_number += bool(line)
        if len(line) > MAX_RECORD_SIZE:
            cause = f"the line is longer than the limit of {MAX_RECORD_SIZE:,} characters"
            raise LineTooLong(cause, self.name, f"line {self.line_number}")
        return line


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], name: str = "", step: int = _CHUNK_SIZE) -> None:
        self.name = name
        self._step = step
        self._chunks = chunks
        self._rest = memoryview(b"")
        #: The bytes handed over so far.
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(data), len(buffer), self._step)
        buffer[:size], self._rest = data[:size], data[size:]
        self.taken += size
        return size


def _reason(error: Exception) -> object:
    return getattr(error, "strerror", None) or getattr(error, "reason", None) or error


def _read(file: Any, name: str) -> Iterator[bytes]:
    if file is None:
        raise InputError("is closed", name)
    read = getattr(file, "read1", file.read)
    try:
        while chunk := read(_CHUNK_SIZE):
            yield chunk.encode("utf-8", "replace") if isinstance(chunk, str) else chunk
    except OSError as error:
        raise InputError(f"cannot be read: {_reason(error)}", name) from None


def _download(url: str, name: str) -> Iterator[bytes]:
    from http.client import HTTPException, IncompleteRead
    from urllib.error import HTTPError
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            yield from _read(response, name)
            if response.length:
                raise IncompleteRead(b"")
    except InputError:
        raise
    except IncompleteRead:
        raise InputError("the download stopped before the end", name) from None
    except HTTPError as error:
        error.close()
        raise InputError(f"cannot be fetched: HTTP {error.code} {error.reason}", name) from None
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot be fetched: {_reason(error)}", name) from None


def _decompress(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    packed = unpacked = 0

    def counted() -> Iterator[bytes]:
        nonlocal packed
        for chunk in chunks:
            packed += len(chunk)
            yield chunk

    # Browsers and servers sometimes compress a compressed file again.
    for chunk in _gunzip(_gunzip(counted(), name), name):
        unpacked += len(chunk)
        check_expansion(packed, unpacked, name)
        yield chunk


def check_expansion(packed: int, unpacked: int, name: str, advice: str = _UNPACK) -> None:
    """Raise if `packed` bytes have grown to more than any real export would."""
    if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise InputError(
            f"expands to more than {MAX_EXPANSION} times its size, which is the limit; {advice}",
            name,
        )


def _gunzip(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """`chunks` without one layer of gzip, if they have one."""
    head, chunks = with_head(chunks, b"", lambda head: len(head) >= 2)
    if not head.startswith(b"\x1f\x8b"):
        yield from chunks
        return
    packed, lines = _ChunkReader(chunks, step=2**13), 0
    try:
        with gzip.open(packed) as file:
            while chunk := file.read1(_CHUNK_SIZE):
                lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
                if lines > max(FREE_LINES, MAX_LINES_PER_BYTE * packed.taken):
                    raise InputError(
                        f"expands to more than {MAX_LINES_PER_BYTE} lines for each of its bytes, "
                        f"which is the limit; {_UNPACK}",
                        name,
                    )
                yield chunk
    except EOFError:
        raise InputError("the gzip data is cut short; download the file again", name) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        cause = f"the gzip data is damaged ({error}); download the file again"
        raise InputError(cause, name) from None
