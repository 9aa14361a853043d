"""The shapes in the OpenAPI document. Input is checked by `Abstract`, not by these."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pico_allen.record import schemes
from pico_allen.server.settings import Limits

_REFUSALS = {
    401: "The token is missing or wrong.",
    403: "The request came from another site, or by a name that the server does not know.",
    404: "There is no such review, index, file or study.",
    408: "The body stopped arriving.",
    409: "The review or index cannot be used at present.",
    413: "A size limit is passed.",
    415: "The body is of the wrong type.",
    422: "The input is not valid.",
    429: "The server is full; try again.",
}

# Sound abstracts often have no background, or state their aim only as a gap in what is known.
_NEEDED = {
    schemes.ROLES.name: [["OBJECTIVE", "BACKGROUND"], ["METHODS"], ["RESULTS"], ["CONCLUSIONS"]],
    schemes.PICO.name: [["A"], ["M", "P", "I", "O"], ["R"], ["C"]],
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


class RankedPhrase(Phrase):
    field: Literal["title", "abstract"]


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
    ranked_phrases: list[RankedPhrase] = []
    facts: list[Fact] = []


class Cell(BaseModel):
    column: str
    origin: str
    facts: list[Fact] = Field(description="Each also has its `text`, as the cell shows it.")


class Details(BaseModel):
    study_design: str | None
    sample_size: int | str | None
    heading_lengths: list[int] = Field(description="Of each sentence's inline heading.")
    cells: list[Cell] = Field(description="The facts, by their column in the evidence table.")
    notices: list[str] = Field(description="Retractions, expressions of concern and errata.")


class Marks(BaseModel):
    matches: list[tuple[int, int]]
    title_matches: list[tuple[int, int]]
    error: str | None = Field(None, description="Why the keywords could not be understood.")


class Hit(BaseModel):
    record: Prediction
    details: Details
    score: float
    sentences: list[int] = Field(description="The indices of the sentences with a match.")
    matches: list[tuple[int, int]]
    title_matches: list[tuple[int, int]]
    study: int | None = Field(description="Its key, for the life of the review.")
    keywords: dict[str, Marks] = Field(description="Under `include` and `exclude`.")


class Wider(BaseModel):
    query: str
    more: int


class Hits(BaseModel):
    total: int
    wider: Wider | None = Field(description="The query without its fields, and what that adds.")
    fields: list[str] = Field(description="The fields that a query may name.")
    hits: list[Hit]


class YearCount(BaseModel):
    year: int
    count: int


class Years(BaseModel):
    years: list[YearCount]
    without_year: int


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Scheme(BaseModel):
    name: str
    title: str
    key: str = Field(description="Where a record has these labels.")
    labels: dict[str, str] = Field(description="Each label's title, by its name.")
    needed: list[list[str]] = Field(description="A whole abstract has a label from each list.")

    @classmethod
    def of(cls, scheme: schemes.Scheme) -> Scheme:
        labels = {label.name: label.title for label in scheme.labels}
        needed = _NEEDED.get(scheme.name, [])
        return cls(
            name=scheme.name, title=scheme.title, key=scheme.key, labels=labels, needed=needed
        )


class Info(BaseModel):
    version: str
    models: dict[str, str] = Field(description="The SHA-256 checksum of each archive.")
    labels_abstracts: bool = Field(description="False for a predictor with JSON of its own.")
    label_names: list[str]
    spelled_out: dict[str, str]
    label_order: list[str] = Field(description="The labels as they come in an abstract.")
    schemes: list[Scheme] = Field(description="The label sets of the bundled models.")
    fact_columns: dict[str, str] = Field(description="Each kind of fact's heading, in order.")
    fact_labels: dict[str, str] = Field(description="The phrase label behind a kind of fact.")
    field_names: list[str]
    review: str | None = Field(description="The id of the `--review`.")
    index: str | None = Field(description="The file name of the `--index`.")
    limits: Limits
    waiting: int = Field(description="Records in the queue.")
