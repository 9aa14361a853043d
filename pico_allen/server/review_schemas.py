"""The shapes that the routes under `/reviews` take and give."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from pico_allen.server.schemas import Hit

#: What SQLite can hold.
Key = Annotated[int, Field(ge=0, lt=2**63)]
Line = Annotated[str, Field(max_length=255)]
Text = Annotated[str, Field(max_length=10_000)]
Labels = list[Line | list[Line] | None]
LabelKey = Literal["labels", "pico_labels"]


class FileStatus(BaseModel):
    id: str
    name: str
    state: str = Field(examples=["waiting", "labelling", "done", "failed"])
    total: int | None = Field(default=None, description="Its records, once they are counted.")
    done: int = 0
    error: str | None = None
    columns: list[str] = Field(default=[], description="To choose from, if that is needed.")
    messages: list[str] = Field(default=[], description="The first skipped or suspect records.")
    message_count: int = 0
    read: int = Field(default=0, description="The sum of `new`, `duplicates` and `withdrawn`.")
    new: int = 0
    duplicates: int = 0
    withdrawn: int = 0
    skipped: int = 0


class ReviewSummary(BaseModel):
    id: str
    name: str
    question: str = ""
    records: int = 0
    screened: int = 0
    changed: datetime = datetime.fromtimestamp(0, UTC)
    removable: bool = Field(description="False for the file given to `--review`.")
    error: str | None = Field(default=None, description="Why it cannot be opened.")


class ReviewStatus(BaseModel):
    id: str
    busy: bool
    records: int = Field(description="How many studies can be searched so far.")
    counts: dict[str, int] = Field(description="Those of `allennlp label`, and `merged` copies.")
    files: list[FileStatus]
    name: str
    question: str
    include: str = Field(description="The keywords for inclusion.")
    exclude: str
    unsure: int = Field(description="Pairs that may be one study, for a person to settle.")
    path: str | None = Field(description="The review's file. A shared server does not say.")
    removable: bool


class ReviewChanges(BaseModel):
    name: Line | None = None
    question: Text | None = None
    include: Text | None = None
    exclude: Text | None = None


class ColumnChoice(BaseModel):
    abstract_column: Text | None = None
    title_column: Text | None = None


class Decision(BaseModel):
    decision: Literal["include", "exclude", "maybe"] | None
    reason: Line = ""
    note: Text = ""


class Progress(BaseModel):
    studies: int
    decided: dict[str, int] = Field(description="How many have each decision.")
    found: list[int] = Field(description="How many had been screened when each include was found.")
    reasons: list[str] = Field(description="The usual reasons, then the reviewer's own.")


class Queue(BaseModel):
    hits: list[Hit] = Field(description="Undecided records, likeliest first.")
    progress: Progress


class Undone(BaseModel):
    study: int | None = Field(description="Null if there was nothing to undo.")


class Imported(BaseModel):
    decisions: int
    messages: list[str]


class LabelCorrection(BaseModel):
    key: LabelKey
    labels: Labels | None = Field(description="Null goes back to the model's.")


class FactCorrection(BaseModel):
    kind: Line
    text: Text | None = Field(description="The whole cell. Null goes back to the model's.")


class CorrectedText(BaseModel):
    sentences: list[str] = Field(max_length=2000)
    labels: dict[LabelKey, Labels]


class Copy(BaseModel):
    id: int
    study: int
    file: str | None
    position: int | None
    reason: str = Field(description="Why it was merged. It is empty for a study's first copy.")
    fields: dict[str, str] = Field(description="Its citation and abstract, by heading.")


class Merges(BaseModel):
    total: int
    merges: list[list[Copy]]


class UnsurePair(BaseModel):
    first: Copy
    second: Copy
    reason: str


class UnsurePairs(BaseModel):
    total: int
    pairs: list[UnsurePair]


class Settlement(BaseModel):
    first: Key = Field(description="A copy's id.")
    second: Key
    same: bool


class Merge(BaseModel):
    study: Key
    other: Key


class Study(BaseModel):
    study: int
