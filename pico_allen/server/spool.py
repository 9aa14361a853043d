"""Uploads that are not in their review yet, kept on disk so that a restart goes on with them."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pico_allen.files import write_text


class Upload(BaseModel):
    """One uploaded file. Its `name` is only ever shown, and its `key` names it on disk."""

    key: str
    name: str
    size: int
    abstract_column: str | None = None
    title_column: str | None = None
    error: str | None = None
    #: Its columns, if it waits for the user to say which holds the abstracts.
    columns: list[str] = []


class Spool:
    """A folder beside a review's file, which exists only while it holds something."""

    def __init__(self, review_path: Path) -> None:
        self.folder = review_path.with_name(f"{review_path.name}-uploads")
        self._last_key = 0

    def uploads(self) -> list[Upload]:
        """What an earlier run left, in order of arrival."""
        found = []
        for path in sorted(self.folder.glob("new-*.json")):
            with suppress(FileNotFoundError, ValidationError):
                upload = Upload.model_validate_json(path.read_bytes())
                found.append(upload.model_copy(update={"key": path.stem}))
        return found

    def bytes_of(self, upload: Upload) -> Path:
        """Where the file itself lies."""
        return self.folder / upload.key

    def take(self, received: Path, name: str) -> Upload:
        """Move a file in that has been received whole."""
        self._last_key = max(time.time_ns(), self._last_key + 1)
        upload = Upload(key=f"new-{self._last_key}", name=name, size=received.stat().st_size)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            shutil.move(received, self.bytes_of(upload))
            self.save(upload)
        except BaseException:
            self.drop(upload)
            raise
        return upload

    def save(self, upload: Upload) -> None:
        """Note the upload's state. One that has failed for good needs its bytes no longer."""
        write_text(self.folder / f"{upload.key}.json", upload.model_dump_json())
        if upload.error and not upload.columns:
            self.bytes_of(upload).unlink(missing_ok=True)

    def drop(self, upload: Upload) -> None:
        """Forget the upload."""
        (self.folder / f"{upload.key}.json").unlink(missing_ok=True)
        self.bytes_of(upload).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()
