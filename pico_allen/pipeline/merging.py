"""One record from two copies of a study, with the best of each field."""

from __future__ import annotations

from rapidfuzz import fuzz

from pico_allen.extraction import Facts
from pico_allen.record.document import Document


def merged(preferred: Document, other: Document) -> Document:
    """
    The copy with the better abstract, filled in from the other. Labels point into one text, so
    abstracts are never mixed. What a person said of either stands. Neither copy is changed.
    """
    base, extra = (preferred, other) if leads(preferred, other) else (other, preferred)
    document = Document.from_json(base.to_json())
    document.file, document.place = base.file, base.place
    document.fill_from(extra)
    changed = False
    if _is_cut(base.citation.title, extra.citation.title):
        document.take_title(extra)
        changed = True
    if document.inherit_corrections(extra) or (changed and base.facts is not None):
        Facts().annotate([document])
    decisions = [each.decision for each in (preferred, other) if each.decision]
    document.decision = max(decisions, key=lambda each: bool(each.decision), default=None)
    if not (preferred.duplicate_of and other.duplicate_of):
        # It takes its original's place, so whoever filters out duplicates must keep it.
        document.duplicate_of = None
    return document


def leads(preferred: Document, other: Document) -> bool:
    """Whether a merged record takes its text from `preferred`."""
    ours, theirs = preferred.abstract.strip(), other.abstract.strip()
    first, second = preferred.citation, other.citation
    if (ours, first.title, first.pmid_version) == (theirs, second.title, second.pmid_version):
        return True
    if theirs and _has_corrected_labels(other):
        return _has_corrected_labels(preferred)
    if ours and _has_corrected_labels(preferred):
        return True
    if ours and theirs and first.pmid == second.pmid and first.pmid_version != second.pmid_version:
        return first.pmid_version > second.pmid_version
    if ours and _is_from_pubmed(preferred) and _is_from_pubmed(other):  # It is a revision.
        return True
    # A placeholder, such as a publisher's notice, is far shorter than the abstract.
    return not (_is_cut(ours, theirs) or len(ours) < min(200, len(theirs) / 3))


def _is_from_pubmed(document: Document) -> bool:
    return document.source is not None and document.source.format == "pubmed-xml"


def _has_corrected_labels(document: Document) -> bool:
    return any(each.origin == "user" for each in document.annotations.values())


def _is_cut(text: str, whole: str) -> bool:
    """Whether `text` is missing, or is only the start of `whole`."""
    text = text.rstrip(". …")
    if not text:
        return bool(whole.strip())
    start = whole[: len(text)]
    return (
        len(text) < 0.9 * len(whole) and fuzz.ratio(text[:2000].lower(), start[:2000].lower()) > 85
    )
