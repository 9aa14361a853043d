"""Read word2vec, GloVe and fastText files."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader
from itertools import chain

import numpy

from pico_allen.errors import InputError
from pico_allen.files import PathLike

Entry = tuple[str, numpy.ndarray]
Wanted = Callable[[str], bool]

_FASTTEXT_MODEL = b"\xba\x16\x4f\x2f"


def read_entries(path: PathLike, wanted: Wanted) -> Iterator[Entry]:
    """
    Each wanted word of a file with its vector, in the file's order.

    Text and word2vec's binary form are told apart by content, and either may be gzipped.
    """
    try:
        with _open(path) as stream:
            for word, vector in _entries(stream, wanted):
                if not numpy.isfinite(vector).all():
                    raise InputError(f"the vector of {word!r} holds NaN or infinity")
                yield word, vector
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read as word vectors: {cause}", str(path)) from None
    except InputError as error:
        raise error.at(path) from None


def _open(path: PathLike) -> BufferedReader | gzip.GzipFile:
    with open(path, "rb") as stream:
        compressed = stream.read(2) == b"\x1f\x8b"
    return gzip.open(path) if compressed else open(path, "rb")


def _entries(stream: BufferedReader | gzip.GzipFile, wanted: Wanted) -> Iterator[Entry]:
    lines = enumerate(iter(stream.readline, b""), start=1)
    cleaned = ((number, line.removeprefix(b"\xef\xbb\xbf")) for number, line in lines)
    filled = ((number, line) for number, line in cleaned if line.strip())
    number, first = next(filled, (0, b""))
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError("is a fastText model; give its .vec file")
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError("is in UTF-16; save it as UTF-8")
    if not first:
        raise InputError("is empty")
    header = first.split()
    if len(header) != 2 or not all(map(bytes.isdigit, header)):
        yield from _text_entries(chain([(number, first)], filled), len(header) - 1, wanted)
        return
    count, size = map(int, header)
    if size < 1:
        raise InputError("says that its vectors have no dimensions", None, f"line {number}")
    start = stream.tell()
    sample = stream.read(4096)
    stream.seek(start)
    if _is_text(sample):
        yield from _text_entries(filled, size, wanted, count)
    else:
        yield from _binary_entries(stream, count, size, wanted)


def _is_text(sample: bytes) -> bool:
    """Whether what follows the first words is printable, as the bytes of floats never all are."""
    rests = b" ".join(b" ".join(line.split()[1:]) for line in sample.splitlines()[:3])
    return rests.isascii() and rests.decode().isprintable()


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _text_entries(
    lines: Iterator[tuple[int, bytes]], size: int, wanted: Wanted, count: int | None = None
) -> Iterator[Entry]:
    found = 0
    for found, (number, line) in enumerate(lines, start=1):  # noqa: B007
        # Splitting from the right keeps words that hold spaces, as some of GloVe's do.
        name, *values = line.strip().rsplit(None, size)
        word = name.decode("utf-8", "replace")
        try:
            if len(values) != size or size < 1 or any(map(_is_number, name.split()[1:])):
                raise ValueError
            if wanted(word):
                with numpy.errstate(over="ignore"):
                    vector = numpy.array(list(map(float, values)), dtype=numpy.float32)
                yield word, vector
        except ValueError:
            fields = len(line.split()) - 1
            cause = f"expected a word and {size or 'its'} numbers, with spaces between them"
            cause += f", but the word has {fields}" if fields != size else ""
            raise InputError(cause, None, f"line {number}") from None
    if count is not None and found < count:
        raise InputError(f"has {count - found} fewer vectors than its first line says")


def _binary_entries(
    stream: BufferedIOBase, count: int, size: int, wanted: Wanted
) -> Iterator[Entry]:
    for number in range(1, count + 1):
        name = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            name += byte
        values = stream.read(4 * size)
        if len(values) < 4 * size:
            raise InputError(f"ends before its {count} vectors do", None, f"vector {number}")
        word = name.lstrip(b"\n").decode("utf-8", "replace")
        if wanted(word):
            yield word, numpy.frombuffer(values, dtype="<f4")
