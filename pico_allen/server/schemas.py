"""The shapes in the OpenAPI document. Input is checked by `Abstract`, not by these."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pico_allen.record import schemes
from pico_allen.server.settings import Limits

_REFUSALS = {
    401: "The token is missing or wrong.",
    403: "The request came from another site, or by a name that the server does not know.",
    404: "There is no such review or index.",
    408: "The body stopped arriving.",
    409: "The index cannot be used at present.",
    413: "A size limit is passed.",
    415: "The body is of the wrong type.",
    422: "The input is not valid.",
    429: "The server is full; try again.",
}

_TEXT = {"type": "string"}
_HEADING = {"type": ["string", "null"]}
RECORD: dict[str, Any] = {
    "type": "object",
    "description": "The text is `sentences`, `sections` or `abstract`. Other keys pass through.",
    "properties": {
        "id": {"type": ["string", "integer"]},
        "title": _TEXT,
        "abstract": _TEXT | {"description": "Raw text; also named `text`."},
        "sections": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"heading": _HEADING, "text": _TEXT},
                "required": ["text"],
            },
        },
        "sentences": {"type": "array", "items": _TEXT},
    },
    "examples": [{"id": "example", "abstract": "We enrolled 40 adults. RESULTS: Pain fell."}],
}


def _body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


RECORD_BODY = _body("application/json", RECORD)
FILE_BODY = _body("application/octet-stream", {"type": "string", "format": "binary"})


def batch_body(limits: Limits) -> dict[str, Any]:
    """The request body of `/predict_batch`."""
    schema = {"type": "array", "items": RECORD, "maxItems": limits.batch_records}
    return _body("application/json", schema)


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The descriptions of a route's refusals."""
    return {status: {"model": Refusal, "description": _REFUSALS[status]} for status in statuses}


class Refusal(BaseModel):
    detail: str = Field(description="The reason, in one line.")
    position: int | None = Field(None, description="Where a query is at fault, in code points.")


class Segment(BaseModel):
    label: str | list[str]
    first: int
    last: int
    probability: float


class Phrase(BaseModel):
    label: str
    start: int
    end: int
    text: str
    probability: float


class Fact(BaseModel):
    model_config = ConfigDict(extra="allow")

    kind: str
    value: Any
    origin: Literal["model", "rule", "export", "user"]


class Prediction(BaseModel):
    """The input's keys, and what the served models add. Offsets count code points."""

    model_config = ConfigDict(extra="allow")

    abstract: str
    sentences: list[str]
    offsets: list[tuple[int, int]]
    headings: list[str | None]
    models: dict[str, str]
    labels: list[str | list[str] | None] = []
    probabilities: list[dict[str, float] | None] = []
    segments: list[Segment] = []
    pico_labels: list[str | None] = []
    pico_probabilities: list[dict[str, float] | None] = []
    pico_segments: list[Segment] = []
    phrases: list[Phrase] = []
    title_phrases: list[Phrase] = []
    facts: list[Fact] = []


class Details(BaseModel):
    study_design: str | None
    sample_size: int | str | None
    heading_lengths: list[int] = Field(description="Of each sentence's inline heading.")


class Hit(BaseModel):
    record: Prediction
    details: Details
    score: float
    sentences: list[int] = Field(description="The indices of the sentences with a match.")
    matches: list[tuple[int, int]]
    title_matches: list[tuple[int, int]]


class Hits(BaseModel):
    total: int
    fields: list[str] = Field(description="The fields that a query may name.")
    hits: list[Hit]


class YearCount(BaseModel):
    year: int
    count: int


class Years(BaseModel):
    years: list[YearCount]
    without_year: int


class FileStatus(BaseModel):
    name: str
    state: Literal["waiting", "labelling", "done", "failed"] = "waiting"
    total: int | None = Field(default=None, description="Its records, once they are counted.")
    done: int = 0
    error: str | None = None
    messages: list[str] = Field(default=[], description="The first skipped or suspect records.")
    message_count: int = 0


class ReviewStatus(BaseModel):
    id: str
    busy: bool
    records: int = Field(description="How many can be searched so far.")
    counts: dict[str, int] = Field(description="Those of `allennlp label`, and `merged` copies.")
    files: list[FileStatus]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Scheme(BaseModel):
    name: str
    title: str
    key: str = Field(description="Where a record has these labels.")
    labels: dict[str, str] = Field(description="Each label's title, by its name.")

    @classmethod
    def of(cls, scheme: schemes.Scheme) -> Scheme:
        labels = {label.name: label.title for label in scheme.labels}
        return cls(name=scheme.name, title=scheme.title, key=scheme.key, labels=labels)


class Info(BaseModel):
    version: str
    models: dict[str, str] = Field(description="The SHA-256 checksum of each archive.")
    labels_abstracts: bool = Field(description="False for a predictor with JSON of its own.")
    label_names: list[str]
    spelled_out: dict[str, str]
    label_order: list[str] = Field(description="The labels as they come in an abstract.")
    schemes: list[Scheme] = Field(description="The label sets of the bundled models.")
    field_names: list[str]
    index: str | None = Field(description="The file name of the `--index`.")
    limits: Limits
    waiting: int = Field(description="Records in the queue.")
