"""Open a path, a URL or standard input as bytes or text, however it was saved."""

from __future__ import annotations

import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, BinaryIO, TextIO, cast

from pico_allen.errors import InputError
from pico_allen.formats.decoding import decode, with_head

Location = str | os.PathLike[str]

#: The longest line, and the largest record, in characters.
MAX_RECORD_SIZE = 16 * 2**20
#: Compressed input may grow to this many bytes, or `MAX_EXPANSION` times its size if that is more.
FREE_EXPANSION = 256 * 2**20
MAX_EXPANSION = 200

_CHUNK_SIZE = 2**16
_GZIP = b"\x1f\x8b"
_TIMEOUT_SECONDS = 60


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
def open_text(
    path: Location, *, on_warning: Callable[[InputError], None] | None = None
) -> Iterator[TextIO]:
    """
    Like `open_binary`, but decoded, with no byte-order mark, and every line end as a line feed.

    `on_warning` is told where bytes that are not UTF-8 were read as Windows-1252.
    """
    name = display_name(path)
    with open_chunks(path) as chunks:
        yield cast(TextIO, TextStream(decode(chunks, name, on_warning), name))


@contextmanager
def open_chunks(path: Location) -> Iterator[Iterator[bytes]]:
    """The decompressed bytes of `path`, in pieces, each handed over as soon as it arrives."""
    name = display_name(path)
    with ExitStack() as stack:
        if is_url(path):
            chunks = _download(stack.enter_context(_connect(str(path))), name)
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


class TextStream(io.TextIOBase):
    """A text file over decoded pieces. It can look ahead, and it counts and limits its lines."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self.name = name
        #: The number of the line that was last returned.
        self.line_number = 0
        self._pieces = pieces
        self._text = ""
        self._start = 0
        self._fault: InputError | None = None

    def peek(self, size: int) -> str:
        """The text ahead, unconsumed: `size` characters or more, unless the input ends first."""
        while len(self._text) - self._start < size and (piece := self._next_piece()):
            self._text = self._text[self._start :] + piece
            self._start = 0
        return self._text[self._start :]

    def pieces(self) -> Iterator[str]:
        """The rest of the text in pieces of any size, for formats that are not made of lines."""
        while piece := self.peek(1):
            self._text, self._start = "", 0
            self.line_number += piece.count("\n")
            yield piece
        self._raise_fault()

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> str:
        if size is None or size < 0:
            return "".join(self.pieces())
        text = self.peek(size)[:size]
        if size and not text:
            self._raise_fault()
        self._start += len(text)
        self.line_number += text.count("\n")
        return text

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        if size is not None and size >= 0:
            return self.read(self.peek(size).find("\n", 0, size) + 1 or size)
        end = self._text.find("\n", self._start) + 1
        if not end:
            return self._read_across_pieces()
        line = self._text[self._start : end]
        self._start = end
        self.line_number += 1
        return line

    def _read_across_pieces(self) -> str:
        parts = [self._text[self._start :]]
        length = len(parts[0])
        self._text, self._start = "", 0
        while piece := self._next_piece():
            end = piece.find("\n") + 1
            length += end or len(piece)
            if length <= MAX_RECORD_SIZE:
                parts.append(piece[:end] if end else piece)
            if end:
                self._text, self._start = piece, end
                break
        else:
            self._raise_fault()
        self.line_number += length > 0
        if length > MAX_RECORD_SIZE:
            cause = f"the line is longer than the limit of {MAX_RECORD_SIZE:,} characters"
            raise LineTooLong(cause, self.name, f"line {self.line_number}")
        return "".join(parts)

    def _next_piece(self) -> str:
        """More text, or none at the end. A fault waits until the text before it is consumed."""
        try:
            return next(self._pieces, "")
        except InputError as error:
            self._fault = error
            return ""

    def _raise_fault(self) -> None:
        if self._fault is not None:
            raise self._fault.at(self.name, f"line {self.line_number + 1}")


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._rest or next(self._chunks, b"")
        size = min(len(data), len(buffer))
        buffer[:size], self._rest = data[:size], data[size:]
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


def _connect(url: str) -> Any:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    try:
        return urlopen(url, timeout=_TIMEOUT_SECONDS)
    except HTTPError as error:
        error.close()
        raise InputError(f"cannot be fetched: HTTP {error.code} {error.reason}", url) from None
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot be fetched: {_reason(error)}", url) from None


def _download(response: Any, name: str) -> Iterator[bytes]:
    from http.client import HTTPException

    try:
        yield from _read(response, name)
        complete = not getattr(response, "length", None)
    except HTTPException:
        complete = False
    if not complete:
        raise InputError("the download stopped before the end", name)


def _decompress(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    packed = unpacked = 0

    def counted() -> Iterator[bytes]:
        nonlocal packed
        for chunk in chunks:
            packed += len(chunk)
            yield chunk

    head, data = with_head(counted(), len(_GZIP))
    # Browsers and servers sometimes compress a compressed file again.
    for _ in range(2):
        if head.startswith(_GZIP):
            head, data = with_head(_gunzip(data, name), len(_GZIP))
    for chunk in data:
        unpacked += len(chunk)
        check_expansion(packed, unpacked, name)
        yield chunk


def check_expansion(packed: int, unpacked: int, name: str) -> None:
    """Raise if `packed` bytes have grown to more than any real export would."""
    if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise InputError(
            f"expands to more than {MAX_EXPANSION} times its size, which is the limit; "
            "if the file is sound, unpack it first",
            name,
        )


def _gunzip(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Unlike `gzip.open`, this hands over everything that came before a fault, without delay."""
    member = None
    for data in chain(chunks, [b""]):
        while True:
            if member is None:
                data = data.lstrip(b"\0")
                if not data:
                    break
                member = zlib.decompressobj(16 + zlib.MAX_WBITS)
            try:
                piece = member.decompress(data, _CHUNK_SIZE)
            except zlib.error as error:
                cause = f"the gzip data is damaged ({error}); download the file again"
                raise InputError(cause, name) from None
            if piece:
                yield piece
            data = member.unconsumed_tail
            if member.eof:
                data, member = member.unused_data, None
            elif not data and not piece:
                break
    if member is not None:
        raise InputError("the gzip data is cut short; download the file again", name)
