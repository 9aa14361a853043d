"""The one record that readers make, annotators add to, and sinks take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from pico_allen.errors import InputError
from pico_allen.record import contract
from pico_allen.record.annotations import (
    ANNOTATION_KEYS,
    RANKED,
    Annotation,
    ModelId,
    Phrases,
    Segment,
    SentenceLabels,
    are_labels,
    is_span,
    labels_in,
)
from pico_allen.record.contract import Json
from pico_allen.record.facts import NOTICE, Fact, prevailing
from pico_allen.record.screening import CHOICES, Decision, OtherCopy
from pico_allen.record.source import Citation, Original, Source, as_text
from pico_allen.text.abstract import Abstract
from pico_allen.text.input_checks import wrong_type
from pico_allen.text.segments import segments_of

_ADDED_KEYS = frozenset(
    {"sentences", "offsets", "headings", "presplit", "models", "facts", contract.ORIGINS}
    | {"not_english", "duplicate_of", "other_copies", RANKED}
).union(*ANNOTATION_KEYS.values())
_STANDARD_KEYS = frozenset({*Citation._fields, "abstract_id", "abstract", "text", "sections"})
#: Standard keys that have no column of ours, and so stay among a JSON record's own fields.
_UNSHOWN_KEYS = frozenset({"language", "volume", "issue", "pages", "publication_types"})
_CITATION_TEXTS = ("title", "pmid", "doi", "journal", "language", "volume", "issue", "pages")
_AFTER_HEADING = re.compile(r"(?:</\w+>|[\s:.*\]】–—]|-(?![0-9]))*")


def _subject(fact: Fact) -> tuple[str, ...]:
    """What a fact settles: its column, as far as its origin goes. Each notice stands alone."""
    return fact.column, fact.origin, fact.text * (fact.kind == NOTICE)


class Document:
    """
    A study's citation, text, annotations and facts.

    It keeps the record's JSON as it came and changes only the keys that it is told to, so a
    user's own keys, values and order all survive. Nothing else knows those keys.

    # Attributes

    file, place : `str`, optional
        Where this run read it, for messages. `source` says where it first came from.
    """

    def __init__(self, record: Json) -> None:
        self._json = record
        self.file: str | None = None
        self.place: str | None = None
        #: Its key in the review that it was taken from.
        self.study: int | None = None
        #: Whether it came as the output of an earlier labelling.
        self.came_labelled = self._is_labelled

    @classmethod
    def from_json(cls, record: Mapping[str, Any] | str) -> Document:
        """The document of a record, or of raw text. `text` is what finds a fault in its values."""
        if isinstance(record, str):
            return cls({"abstract": record})
        if not isinstance(record, Mapping):
            raise wrong_type("a record", 'an object such as {"abstract": "..."}', record)
        return cls(dict(record))

    @classmethod
    def from_export(
        cls, citation: Citation, abstract: str, sections: Sequence[Mapping[str, Any]] = ()
    ) -> Document:
        """A reader's document. Its JSON has `abstract`, and the other keys that are known."""
        record = {"id": "", "title": "", "abstract": abstract, **citation._asdict()}
        record |= {key: list(value) for key, value in record.items() if type(value) is tuple}
        record["sections"] = list(sections)
        return cls({key: value for key, value in record.items() if value or key == "abstract"})

    @classmethod
    def from_text(cls, text: Abstract) -> Document:
        """The document of an abstract that has been split already."""
        document = cls.from_json(text.record)
        if not document.came_labelled:
            document.text = text
        return document

    def to_json(self) -> Json:
        """The record in the JSON contract."""
        return dict(self._json)

    def __getstate__(self) -> dict[str, Any]:
        """Workers send the JSON alone, since everything else is worked out from it."""
        return {
            name: vars(self)[name] for name in ("_json", "file", "place", "study", "came_labelled")
        }

    def fault(self, error: InputError) -> InputError:
        """`error`, with this record's file and place."""
        if self.place or self.source is None:
            return error.at(self.file, self.place)
        file, _, position, line, _ = self.source
        return error.at(file, f"line {line}" if line else f"record {position}")

    # The citation and the source

    @cached_property
    def citation(self) -> Citation:
        get = self._json.get
        name, year, authors = get("id", get("abstract_id")), get("year"), get("authors")
        authors = authors if isinstance(authors, list) else as_text(authors).split(";")
        keywords, types = (
            tuple(filter(None, map(as_text, value if isinstance(value, list) else [value])))
            for value in (get("keywords"), get("publication_types"))
        )
        return Citation(
            id=name if type(name) is int else as_text(name),
            authors=tuple(filter(None, (as_text(author).strip() for author in authors))),
            year=year if type(year) is int else as_text(year),
            keywords=keywords,
            publication_types=types,
            pmid_version=version if type(version := get("pmid_version")) is int else 0,
            **{key: as_text(get(key)) for key in _CITATION_TEXTS},
        )

    @property
    def is_blank(self) -> bool:
        """Whether nothing in it could tell a reader which study it is."""
        return not any(map(self._json.get, ("title", "abstract", "pmid", "doi", "authors")))

    @property
    def has_text(self) -> bool:
        """Whether it has an abstract, in any of the forms that the models take."""
        values = map(self._json.get, ("abstract", "text", "sentences", "sections"))
        return any(value.strip() if isinstance(value, str) else value for value in values)

    @property
    def source(self) -> Source | None:
        """Where it first came from. A user's JSON may use that key for something else."""
        given = self._json.get("source")
        if not (isinstance(given, Mapping) and "position" in given):
            return None
        types = dict(zip(Source._fields, (str, str, int, int, dict), strict=True))
        sound = {key: given[key] for key, kind in types.items() if type(given.get(key)) is kind}
        return Source(None, None, None, None, {})._replace(**sound)

    @source.setter
    def source(self, source: Source) -> None:
        self._json["source"] = source._asdict()

    @property
    def names_a_source(self) -> bool:
        """Whether its JSON has a `source`, ours or the user's."""
        return "source" in self._json

    def own_fields(self) -> dict[str, Any]:
        """What its file gave it besides the standard keys, under the names that they had there."""
        found = self.source.flat_fields() if self.source else {}
        ours = _STANDARD_KEYS - _UNSHOWN_KEYS if not found else _STANDARD_KEYS
        ours |= {"screening"} if self.decision else set()
        for key, value in self._json.items():
            if not (key in ours or key in _ADDED_KEYS or (key == "source" and self.source)):
                found.setdefault(key, value)
        return found | {f"input {key}": self._json[key] for key in self._annotations[1]}

    @property
    def duplicate_of(self) -> Original | None:
        given = self._json.get("duplicate_of")
        return Original(*map(given.get, Original._fields)) if isinstance(given, Mapping) else None

    @duplicate_of.setter
    def duplicate_of(self, original: Original | None) -> None:
        if original is not None:
            self._json["duplicate_of"] = original._asdict()
        elif self.duplicate_of is not None:
            del self._json["duplicate_of"]

    @property
    def not_english(self) -> bool:
        return self._json.get("not_english") is True

    @not_english.setter
    def not_english(self, value: bool) -> None:
        if value:
            self._json["not_english"] = True
        elif self.not_english:
            del self._json["not_english"]

    def fill_from(self, other: Document) -> None:
        """Take from another copy of the study whatever this one lacks, except for its text."""
        ours, theirs, source = self.citation, other.citation, self.source
        for key, value in other._json.items():
            textual = key in _ADDED_KEYS or key in ("title", "abstract", "text", "sections")
            if not (textual or key.startswith("gold_")) and self._json.get(key) in (None, "", []):
                self._json[key] = value
        if len(theirs.authors) > len(ours.authors):
            self._json["authors"] = list(theirs.authors)
        if ours.keywords and not {*theirs.keywords} <= {*ours.keywords}:
            self._json["keywords"] = list(dict.fromkeys(ours.keywords + theirs.keywords))
        if not {*theirs.publication_types} <= {*ours.publication_types}:
            types = ours.publication_types + theirs.publication_types
            self._json["publication_types"] = list(dict.fromkeys(types))
        if source and other.source and source.format == other.source.format:
            blanks = {k: v for k, v in other.source.fields.items() if not source.fields.get(k)}
            if any(blanks.values()):
                self.source = source._replace(fields={**source.fields, **blanks})
        elif other.source and other.source.is_table:  # It may have columns of the user's own.
            shown = {*map(as_text, theirs), other.abstract, ""}
            for key, value in other.source.fields.items():
                taken = key.lower() in _STANDARD_KEYS | _ADDED_KEYS | {"source", "screening"}
                if not (taken or as_text(value).strip() in shown):
                    self._json.setdefault(key, value)
        del self.citation

    def take_title(self, other: Document) -> None:
        """Take another copy's title, with its phrases. The facts must be worked out anew."""
        self.forget_made_facts()
        self._json["title"] = other.citation.title
        if "title_phrases" in self._json:
            self._json["title_phrases"] = other._json.get("title_phrases", [])
        for name in ("citation", "text", "_annotations"):
            vars(self).pop(name, None)

    # Screening

    @property
    def decision(self) -> Decision | None:
        """What the reviewer decided, or `None` if it has nothing to do with a review."""
        given = self._json.get("screening")
        if not (isinstance(given, Mapping) and given.get("decision", "") in (*CHOICES, None)):
            return None
        return Decision(given["decision"], as_text(given.get("reason")), as_text(given.get("note")))

    @decision.setter
    def decision(self, decision: Decision | None) -> None:
        if self.decision is None and decision is not None and "screening" in self._json:
            self._json["input screening"] = self._json.pop("screening")
        if decision is not None:
            self._json["screening"] = decision._asdict()
        elif self.decision is not None:
            del self._json["screening"]

    @property
    def other_copies(self) -> list[OtherCopy]:
        """The records that were merged into it, and those that it may repeat."""
        try:
            return [OtherCopy(**item) for item in self._json.get("other_copies", ())]
        except TypeError:
            return []

    @other_copies.setter
    def other_copies(self, copies: Sequence[OtherCopy]) -> None:
        if copies:
            self._json["other_copies"] = [copy._asdict() for copy in copies]
        elif self.other_copies:
            del self._json["other_copies"]

    def with_study(self) -> Json:
        """Its JSON with its key as `study`. A user's own `study` becomes `input study`."""
        theirs = {"input study": self._json["study"]} if "study" in self._json else {}
        return self._json | theirs | {"study": self.study}

    # The text

    @cached_property
    def text(self) -> Abstract:
        """The abstract, split for the models. A fault in the record raises `InputError`."""
        record = self._json
        if not self._is_labelled:
            return Abstract.from_record(record)
        self._check_annotations()
        given = {key: value for key, value in record.items() if key not in _ADDED_KEYS}
        if not record.get("presplit"):
            # What we split ourselves is split again, so that headings count as they did before.
            with suppress(InputError):
                text = Abstract.from_record(given)
                if text.split_keys()["sentences"] == record.get("sentences"):
                    return text
        if are_labels(record.get("gold_labels"), len(self.sentences)):
            given["labels"] = record["gold_labels"]
        return Abstract.from_record(given | {k: record.get(k) for k in ("sentences", "headings")})

    def check_text(self) -> None:
        """Raise `InputError` unless the models can take it."""
        _ = self.text

    @property
    def abstract(self) -> str:
        """The text that offsets point into."""
        return as_text(self._json.get("abstract"))

    @cached_property
    def offsets(self) -> Sequence[Sequence[int]]:
        """Each sentence's start and end, once it has been labelled."""
        spans, abstract = self._json.get("offsets"), self.abstract
        sound = isinstance(spans, list | tuple) and all(is_span(span, abstract) for span in spans)
        return self._json["offsets"] if sound else []

    @cached_property
    def sentences(self) -> list[str]:
        """Each sentence's text, once it has been labelled."""
        given = self._json.get("sentences")
        if isinstance(given, list | tuple):
            return [each if type(each) is str else as_text(each) for each in given]
        return [self.abstract[start:end] for start, end in self.offsets]

    def heading_lengths(self) -> list[int]:
        """For each sentence, the length of the "RESULTS: " or "Results. " that opens it, or 0."""
        headings, sections = self._json.get("headings"), self._json.get("sections")
        count = len(self.sentences)
        if not (isinstance(headings, list | tuple) and len(headings) == count and any(headings)):
            return [0] * count
        # A heading that came apart from the text is only ever written into it with a colon.
        sections = sections if isinstance(sections, list | tuple) else ()
        passed = [each.get("heading") for each in sections if isinstance(each, dict)]
        lengths = []
        for sentence, heading in zip(self.sentences, map(as_text, headings or ()), strict=True):
            start = sentence.find(heading, 0, len(heading) + 40) if heading else -1
            opens = start >= 0 and (heading not in passed or sentence.startswith(f"{heading}:"))
            end = _AFTER_HEADING.match(sentence, start + len(heading)) if opens else None
            lengths.append(end.end() if end else 0)
            passed.append(heading)
        return lengths

    # Annotations

    @property
    def _is_labelled(self) -> bool:
        # `labels` alone prove nothing, since a training file has them too.
        marks = ("models", "segments", "title_phrases")
        return "offsets" in self._json and any(key in self._json for key in marks)

    @cached_property
    def _annotations(self) -> tuple[dict[str, Any], list[str]]:
        return contract.read_annotations(self._json, len(self.sentences), self.facts or ())

    @property
    def annotations(self) -> Mapping[str, Annotation]:
        """Its annotations, under `"labels"`, `"pico_labels"` and `"phrases"`."""
        return self._annotations[0]

    @property
    def labels(self) -> SentenceLabels | None:
        """The roles, or the sentence labels of the one model that was run."""
        return self._annotations[0].get("labels")

    @property
    def pico_labels(self) -> SentenceLabels | None:
        return self._annotations[0].get("pico_labels")

    @property
    def phrases(self) -> Phrases | None:
        return self._annotations[0].get("phrases")

    def label_rows(self, slot: str) -> list[list[str]]:
        """Each sentence's labels. Search wants no more, and working out origins takes longer."""
        given, count = self._json.get(slot), len(self.offsets)
        rows = self._json[slot] if are_labels(given, count) else [None] * count
        return list(map(labels_in, rows))

    def phrase_spans(self, field: str) -> list[tuple[str, int, int]]:
        """Likewise, the label, start and end of each phrase in the title or the abstract."""
        items = self._json.get("title_phrases" if field == "title" else "phrases") or ()
        try:
            return [(str(item["label"]), int(item["start"]), int(item["end"])) for item in items]
        except (KeyError, TypeError, ValueError):  # A user's own JSON may use the key otherwise.
            return []

    @property
    def models(self) -> dict[str, str]:
        """The name and checksum of each model that labelled it."""
        return contract.models_of(self._json)

    @property
    def is_corrected(self) -> bool:
        """Whether a person made any of its annotations or facts."""
        findings = (*self.annotations.values(), *(self.facts or ()))
        return any(each.origin == "user" for each in findings)

    def relabel(
        self, found: Mapping[str, Annotation], models: Iterable[ModelId], *, alone: bool = False
    ) -> None:
        """
        Take what `models` found, in place of all that models and rules made before. A person's
        corrections stand.

        With `alone`, one model's own answer is wanted: it replaces the annotation of its kind,
        whose corrections move to the `gold_` keys, and the other annotations stay.
        """
        text, earlier = self.text, self.annotations if self._is_labelled else {}
        names_models = not alone or (self._is_labelled and "models" in self._json)
        if self._is_labelled:
            record = self._json | text.split_keys()
        else:
            record = text.to_record()
            if "phrases" in found:
                contract.keep_as_gold(record, "phrases")
        if text.split_matters:
            record["presplit"] = True
        kept = {}
        for slot in ANNOTATION_KEYS:
            old, new = earlier.get(slot), found.get(slot)
            if annotation := contract.replace_annotation(record, slot, old, new, alone=alone):
                kept[slot] = annotation
        if alone:
            models = [*(each.model for each in kept.values() if each.model), *models]
        contract.write_makers(record, kept, models if names_models else None)
        facts, self._json = self.facts, record
        for name in ("offsets", "sentences", "_annotations"):
            vars(self).pop(name, None)
        if len(found) == len(ANNOTATION_KEYS) and not (earlier or alone):
            # Reading them back from the JSON would only give them again.
            vars(self)["_annotations"] = kept, []
        if facts is not None:
            self.facts = [fact for fact in facts if fact.lasts]

    def take_json(self, output: Mapping[str, Any], models: Iterable[ModelId] = ()) -> None:
        """`relabel` with the record that somebody else's predictor or labeller made of `text`."""
        made = Document(self.text.to_record() | dict(output))
        models = [*models, *(ModelId(*pair) for pair in made.models.items())]
        found = {
            slot: each.by_model(each.model or next(iter(models), None))
            for slot, each in made.annotations.items()
            if slot in output
        }
        self.relabel(found, models)
        settled = {key for slot in self.annotations for key in ANNOTATION_KEYS[slot]}
        ours = settled | {RANKED, "models", "facts", "gold_labels"}
        self._json.update((key, value) for key, value in output.items() if key not in ours)

    def set_annotation(self, slot: str, annotation: Annotation) -> None:
        """Put in an annotation of the same text, whoever made the one that is there."""
        annotations = {**self.annotations, slot: annotation}
        contract.write_annotation(self._json, slot, annotation)
        contract.write_makers(self._json, annotations, None)
        del self._annotations

    def correct_labels(self, slot: str, labels: Sequence[str | None]) -> None:
        """Put in a person's `"labels"` or `"pico_labels"`, one or `None` for each sentence."""
        old = self.annotations.get(slot)
        if not isinstance(old, SentenceLabels):
            raise InputError(f"the record has no sentence labels called {slot!r}")
        if not are_labels(labels, len(self.sentences)):
            raise InputError(f"give a label or null for each sentence ({len(self.sentences)})")
        new = replace(old, labels=list(labels), probabilities=[], origin="user")
        if not new.fits(old):
            raise InputError(f"the labels are {', '.join(old.label_names)}")
        runs = [Segment(*run, 1.0) for run in segments_of(new.best)]
        self.set_annotation(slot, replace(new, probabilities=old.probabilities, segments=runs))

    def inherit_corrections(self, earlier: Document) -> bool:
        """Take over what a person said of an earlier copy, and say whether there was anything."""
        same_text = (self.citation.title, self.abstract, self.sentences) == (
            (earlier.citation.title, earlier.abstract, earlier.sentences)
        )
        annotations = {
            slot: each
            for slot, each in earlier.annotations.items()
            if same_text
            and each.origin == "user"
            and self.annotations.get(slot, Annotation()).origin != "user"
        }
        settled = {_subject(fact) for fact in self.facts or () if fact.lasts}
        facts = [
            fact for fact in earlier.facts or () if fact.lasts and _subject(fact) not in settled
        ]
        for slot, annotation in annotations.items():
            contract.write_annotation(self._json, slot, annotation)
        if annotations:
            contract.write_makers(self._json, {**self.annotations, **annotations}, None)
            del self._annotations
        if facts:
            self.add_facts(facts)
        return bool(annotations or facts)

    def check_labelled(self) -> None:
        """Raise `InputError` unless it has the shape of a model's output."""
        get = self._json.get
        if not (isinstance(get("abstract"), str) and isinstance(get("offsets"), list | tuple)):
            raise InputError(
                "is not a labelled record, with 'abstract' and 'offsets'; label it first"
            )
        if not isinstance(get("title") or "", str):
            raise InputError("'title' must be text")
        if len(self.offsets) != len(self._json["offsets"]):
            raise InputError("'offsets' must be [start, end] pairs that lie within the abstract")
        if self.sentences != [self.abstract[start:end] for start, end in self.offsets]:
            raise InputError("'sentences' do not match 'abstract' and 'offsets'; label it again")
        if not isinstance(get("models") or {}, dict):
            raise InputError("'models' must give each model's name and checksum")
        self._check_annotations()

    def _check_annotations(self) -> None:
        """A correction with a slip in it must be reported, or the models would overwrite it."""
        for key in self._annotations[1]:
            if self._json[key] is None or key.endswith("probabilities"):
                continue
            if key.endswith("labels"):
                count = len(self.sentences)
                raise InputError(f"'{key}' must have a text or null for each sentence ({count})")
            raise InputError(f"each of '{key}' needs a label, and a start and an end in its text")

    # Facts

    @property
    def facts(self) -> list[Fact] | None:
        """Its facts, or `None` if none have been sought."""
        if "_facts" not in vars(self):
            items = self._json.get("facts")
            read = list(map(Fact.from_json, items)) if isinstance(items, list) else [None]
            self._facts = None if None in read else prevailing(list(filter(None, read)))
        return self._facts

    @facts.setter
    def facts(self, facts: Iterable[Fact]) -> None:
        if self.facts is None and "facts" in self._json:
            self._json["input facts"] = self._json.pop("facts")
        self._facts = prevailing(list(facts))
        self._json["facts"] = [fact.to_json() for fact in self._facts]

    def add_facts(self, facts: Iterable[Fact]) -> None:
        """Add facts. In each column, only those of the highest origin stay."""
        self.facts = [*(self.facts or ()), *facts]

    def forget_made_facts(self) -> None:
        """Keep only the facts that a person or the export gave."""
        if self.is_corrected and self._is_labelled:
            # The facts that are about to go may be the only sign that a phrase was deleted.
            contract.write_makers(self._json, self.annotations, None)
        self.facts = [fact for fact in self.facts or () if fact.lasts]

    @property
    def notices(self) -> list[str]:
        """Whether it was retracted, corrected and so on: the values of its `notice` facts."""
        return [as_text(f.value) for f in self.facts or () if f.kind == NOTICE and f.value]

    def value_of(self, kind: str) -> Any:
        """The value of its first fact of this kind, or `None`."""
        return next((fact.value or None for fact in self.facts or () if fact.kind == kind), None)
