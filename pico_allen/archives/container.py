"""Model archives as files: written whole and reproducibly, and extracted without trust."""

import gzip
import io
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from pico_allen.errors import InputError
from pico_allen.files import NO_ROOM, whole_file
from pico_allen.scratch import no_room

MANIFEST_NAME = "archive.json"
FORMAT = 1

_CHUNK_BYTES = 1 << 20
# Weights barely compress, so an archive that swells past both of these is no model.
_ALWAYS_ALLOWED_BYTES = 1 << 30
_MAX_EXPANSION = 100
_MAX_ENTRIES = 50_000


def write(path: str | os.PathLike[str], entries: Mapping[str, Path | bytes]) -> None:
    """Write a `.tar.gz` of `entries`: each name's file, folder or content. Links are followed."""
    with (
        whole_file(path) as scratch,
        open(scratch, "wb") as file,
        gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w", dereference=True) as archive,
    ):
        for name, entry in entries.items():
            if isinstance(entry, bytes):
                member = tarfile.TarInfo(name)
                member.size = len(entry)
                archive.addfile(member, io.BytesIO(entry))
            else:
                archive.add(entry, name, filter=_without_owner_or_time)


def _without_owner_or_time(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.isdir() else 0o644
    return member


def extract(path: str | os.PathLike[str], folder: Path) -> None:
    """Extract an archive into `folder`. It may hold only plain files and folders, all inside."""
    room = max(_ALWAYS_ALLOWED_BYTES, _MAX_EXPANSION * os.path.getsize(path))
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                room -= member.size
                if room < 0 or count > _MAX_ENTRIES:
                    raise InputError("unsafe archive: it unpacks to far more than a model")
                _extract_member(archive, member, folder)
            # gzip compares its checksum only at the end of the stream.
            while stream.read(_CHUNK_BYTES):
                room -= _CHUNK_BYTES
                if room < 0:
                    raise InputError("unsafe archive: it unpacks to far more than a model")
    except InputError as error:
        raise error.at(path) from None
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"is damaged, or is not a model archive ({error})", str(path)) from error


def _extract_member(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    # Windows paths have both separators and drives, so this covers every system.
    name = PureWindowsPath(member.name)
    if name.anchor or ".." in name.parts:
        raise InputError(f"unsafe archive: {member.name!r} lies outside it")
    if not (member.isfile() or member.isdir()):
        raise InputError(f"unsafe archive: {member.name!r} is a link or a special file")
    target = folder / member.name
    try:
        (target if member.isdir() else target.parent).mkdir(parents=True, exist_ok=True)
        if source := archive.extractfile(member):
            with source, open(target, "wb") as file:
                shutil.copyfileobj(source, file, _CHUNK_BYTES)
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        raise InputError(f"damaged archive: {member.name!r} is both file and folder") from None
    except OSError as error:
        if error.errno in NO_ROOM:
            raise no_room(error.strerror) from None
        raise


def read_json(path: Path) -> dict[str, Any]:
    """The object in one of an archive's files. It is never read as Jsonnet, which reads files."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"is not a complete model archive: it has no {path.name}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"damaged archive: {path.name} is not JSON ({error})") from None
    if not isinstance(content, dict):
        raise InputError(f"damaged archive: {path.name} is not a JSON object")
    return content


def read_manifest(folder: Path) -> dict[str, Any]:
    """An extracted archive's manifest. Training folders and stock AllenNLP archives have none."""
    if not (folder / MANIFEST_NAME).exists():
        return {}
    manifest = read_json(folder / MANIFEST_NAME)
    version = manifest.get("format")
    if not isinstance(version, int) or version < 1:
        raise InputError(f"damaged archive: {MANIFEST_NAME} gives no format")
    if version > FORMAT:
        raise InputError(
            f"has archive format {version}, and this pico_allen reads up to {FORMAT}: upgrade it"
        )
    return manifest
