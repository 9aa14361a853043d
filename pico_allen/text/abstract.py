"""An abstract's text, split into sentences, as training and prediction both see it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pico_allen.text import input_checks as checks
from pico_allen.text.inline_headings import skip_space
from pico_allen.text.pdf_text import clean
from pico_allen.text.splitter import SectionReader, Sentence, split_sentences

__all__ = ["Abstract", "Sentence"]


@dataclass
class Abstract:
    """
    One abstract, split into sentences. Make it with `from_record`.

    # Parameters

    record : `dict[str, Any]`
        The input as it was given.
    id : `str`, optional
        From `id`, `pmid` or `abstract_id`. Ids may repeat.
    title : `str`
    text : `str`
        The text that the sentences' offsets point into.
    sentences : `list[Sentence]`
    labels : `list[tuple[str, ...] | None]`, optional
        The acceptable labels of each sentence, or `None` for a sentence to ignore.
    presplit : `bool`
        Whether the text came as `sentences`, in which case headings must not constrain labels.
    split_matters : `bool`
        Whether it is presplit and has headings or boilerplate, so that the same text given raw
        would be labelled differently.
    """

    record: dict[str, Any]
    id: str | None
    title: str
    text: str
    sentences: list[Sentence]
    labels: list[tuple[str, ...] | None] | None = None
    presplit: bool = False
    split_matters: bool = False

    @classmethod
    def from_record(cls, record: Mapping[str, Any] | str) -> Abstract:
        """
        Read a record, or a string of raw text. A fault raises `InputError`.

        The text is taken from `sentences`, `sections`, `abstract` or `text`, whichever comes
        first in that order and is not empty.
        """
        if isinstance(record, str):
            record = {"abstract": record}
        elif not isinstance(record, Mapping):
            raise checks.wrong_type("a record", 'an object such as {"abstract": "..."}', record)
        record = dict(record)
        title = checks.string(record, "title")
        checks.check_size(len(title), checks.MAX_TITLE_CHARACTERS, "the title", "characters")
        text = checks.string(record, "abstract")
        given = [] if record.get("sentences") is None else checks.sentences(record["sentences"])
        has_sections = not given and record.get("sections") is not None
        sections = checks.sections(record["sections"]) if has_sections else []
        if not (given or sections):
            text = text or checks.string(record, "text")
        elif not text and isinstance(record.get("text"), str):
            text = record["text"]
        if not given:
            checks.check_size(len(text), checks.MAX_CHARACTERS, "the abstract", "characters")
        checks.check_unicode(record)

        if given:
            text, sentences = _from_sentences(given, text, record.get("headings"))
        elif sections:
            text, sentences = _from_sections(sections, text)
        else:
            sentences = split_sentences(text)
        checks.check_size(len(sentences), checks.MAX_SENTENCES, "the abstract", "sentences")

        labels = None
        if record.get("labels") is not None:
            labels = checks.labels(record["labels"], len(sentences), bool(given))
        matters = bool(given) and any(s.heading or not s.is_content for s in sentences)
        if given:
            sentences = _keep_as_given(text, sentences, labels)
        name = checks.identifier(record)
        return cls(record, name, title, text, sentences, labels, bool(given), matters)

    def content_indices(self) -> list[int]:
        """The indices of the sentences that a model labels."""
        return [index for index, sentence in enumerate(self.sentences) if sentence.is_content]

    def bodies(self) -> list[str]:
        """What a model sees: the clean text of each content sentence, less any inline heading."""
        part = clean(self.text).part
        return [part(body, end) for _, end, body, _, is_content in self.sentences if is_content]

    def keeping(self, indices: Sequence[int]) -> Abstract:
        """The abstract with only these sentences, and their labels."""
        labels = self.labels and [self.labels[index] for index in indices]
        return replace(self, sentences=[self.sentences[index] for index in indices], labels=labels)

    def to_record(self) -> dict[str, Any]:
        """The input's keys, with `labels` moved to `gold_labels`, and the text as it was split."""
        record = dict(self.record)
        labels = record.pop("labels", None)
        if labels is not None:
            record["gold_labels"] = labels
        return record | self.split_keys()

    def split_keys(self) -> dict[str, Any]:
        """The text as it was split: `abstract`, `sentences`, `offsets` and `headings`."""
        return {
            "abstract": self.text,
            "sentences": [self.text[sentence[0] : sentence[1]] for sentence in self.sentences],
            "offsets": [[sentence[0], sentence[1]] for sentence in self.sentences],
            "headings": [sentence.heading for sentence in self.sentences],
        }


def _locate(pieces: list[str], text: str) -> list[int] | None:
    """Where each piece starts, if `text` is just these pieces and white space."""
    starts = []
    position = 0
    for piece in pieces:
        indent = len(piece) - len(piece.lstrip())
        start = position if indent == len(piece) else skip_space(text, position, len(text)) - indent
        if start < position or not text.startswith(piece, start):
            return None
        starts.append(start)
        position = start + len(piece)
    return None if text[position:].strip() else starts


def _join(pieces: list[str]) -> tuple[str, list[int]]:
    starts = []
    position = 0
    for piece in pieces:
        starts.append(position)
        position += len(piece) + 1
    return " ".join(pieces), starts


def _from_sentences(given: list[str], text: str, headings: Any) -> tuple[str, list[Sentence]]:
    """Our own output names each sentence's heading, so even an unusual one is found again."""
    starts = _locate(given, text) if 0 < len(text) <= 2 * checks.MAX_CHARACTERS else None
    if starts is None:
        text, starts = _join(given)
    if not isinstance(headings, list) or len(headings) != len(given):
        headings = [None] * len(given)
    reader = SectionReader(text)
    sentences = []
    for sentence, start, heading in zip(given, starts, headings, strict=True):
        body_start = None
        if heading and isinstance(heading, str) and sentence.startswith(f"{heading}:"):
            reader.open_section(heading)
            body_start = start + len(heading) + 1
        sentences.append(reader.read(start, start + len(sentence), body_start))
    return text, sentences


def _keep_as_given(
    text: str, sentences: list[Sentence], labels: list[tuple[str, ...] | None] | None
) -> list[Sentence]:
    """In a list of sentences, boilerplate is set aside only where its label is null."""
    kept = []
    for index, sentence in enumerate(sentences):
        if not sentence.is_content:
            if labels is None:
                sentence = sentence._replace(is_content=sentence.body_start < sentence.end)
            elif labels[index] is not None:
                has_text = bool(text[sentence.start : sentence.end].strip())
                sentence = sentence._replace(is_content=has_text)
        kept.append(sentence)
    return kept


def _from_sections(sections: list[tuple[str | None, str]], text: str) -> tuple[str, list[Sentence]]:
    sections = [(heading, body) for heading, body in sections if heading or body]
    if not sections:
        return text, split_sentences(text)
    # Headings are written inline, unless the text that came in matches without them.
    inline = [f"{heading}: {body}".rstrip() if heading else body for heading, body in sections]
    pieces, starts = inline, _locate(inline, text)
    if starts is None and text:
        pieces = [body for _, body in sections]
        starts = _locate(pieces, text)
    if starts is None:
        pieces = inline
        text, starts = _join(inline)
    reader = SectionReader(text)
    sentences = []
    for (heading, body), piece, start in zip(sections, pieces, starts, strict=True):
        reader.open_section(heading)
        end = start + len(piece)
        sentences += reader.split(start, end, end - len(body) if len(piece) > len(body) else None)
    return text, sentences
