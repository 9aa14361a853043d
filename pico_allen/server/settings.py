"""What a server is told at the start, and the limits that it keeps."""

from __future__ import annotations

from dataclasses import dataclass

MEBIBYTE = 2**20


@dataclass(frozen=True)
class Limits:
    """The limits, as `GET /info` states them."""

    #: One JSON request.
    body_bytes: int = 4 * MEBIBYTE
    #: One `/predict_batch` request, and one pass of the models.
    batch_records: int = 256
    #: Waiting for the models. A request counts as at least one record for each 4 KiB.
    queue_records: int = 2048
    #: Prediction requests that are being received, waiting or running.
    open_requests: int = 256
    #: The longest wait for a request's headers to be complete.
    header_seconds: float = 30
    #: The longest pause while a body is being sent.
    silence_seconds: float = 30
    #: One uploaded file, and all those of a review that have not been read yet.
    upload_bytes: int = 100 * MEBIBYTE
    waiting_bytes: int = 500 * MEBIBYTE
    review_files: int = 200
    review_records: int = 50_000
    #: All the fields of a review's records, after decompression.
    review_characters: int = 500_000_000
    #: Kept in the data folder.
    reviews: int = 200
    #: A review that nobody has asked about for this long gives back its memory. Its file stays.
    review_idle_seconds: float = 2 * 60 * 60


@dataclass(frozen=True)
class Settings:
    """The flags of `allennlp serve` that do not concern the models."""

    host: str = "127.0.0.1"
    title: str = "pico_allen"
    field_names: tuple[str, ...] = ("title", "abstract")
    static_dir: str | None = None
    index: str | None = None
    token: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    limits: Limits = Limits()
    review: str | None = None
    #: Where reviews that are started on the page are kept, if not in the user's data folder.
    review_dir: str | None = None
