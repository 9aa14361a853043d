"""Changes which files, copies and studies a review holds, inside one transaction."""

from __future__ import annotations

from functools import reduce

from pico_allen.extraction import Facts
from pico_allen.pipeline.agreement import Titles
from pico_allen.pipeline.copies import Copies, Likeness
from pico_allen.pipeline.merging import leads, merged
from pico_allen.pipeline.same_study import compare
from pico_allen.pipeline.traits import Traits, describe, short_hash
from pico_allen.record.document import Document
from pico_allen.review.store import NotFound, Store, pack, storable

BY_A_PERSON = "Merged by the reviewer"
#: The outcome, besides the usual one, of a copy whose decision is not the review's.
OVERRULED = "decision differs"


class Holdings:
    """Every copy is kept as it was read. A study's record is made from its copies."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._execute = store.connection.execute
        self._copies = Copies(store.connection)

    # Files

    def file_id(self, name: str, identity: str | None = None) -> int:
        """A file's id. A new one with an `identity` is unfinished until it has been read."""
        row = (storable(name), storable(identity or name), identity is None)
        if identity:  # Records that came without their file, as in format 1, know it by name alone.
            claim = "UPDATE OR IGNORE files SET identity = ?2 WHERE identity = ?1"
            self._execute(claim, row[:2])
        known = self._execute("SELECT id FROM files WHERE identity = ?", row[1:2]).fetchone()
        statement = "INSERT INTO files VALUES (NULL, ?, ?, 0, ?, '[]')"
        return known[0] if known else self._execute(statement, row).lastrowid or 0

    def check_file(self, file: int) -> None:
        """Raise if another program has removed the file meanwhile."""
        if not self._execute("SELECT 1 FROM files WHERE id = ?", (file,)).fetchone():
            raise NotFound("the file was removed while it was being added", self.store.name)

    def remove_file(self, file: int) -> int:
        """Remove a file's copies, and return how many studies had no other."""
        rows = self._execute("SELECT id, study FROM copies WHERE file = ?", (file,)).fetchall()
        studies = sorted({study for _, study in rows if study is not None})
        for copy, _ in rows:
            self._delete_copy(copy)
        self._execute("DELETE FROM files WHERE id = ?", (file,))
        self._execute("DELETE FROM copy_places WHERE copy NOT IN (SELECT id FROM copies)")
        self._execute("DELETE FROM unsure WHERE second NOT IN (SELECT id FROM copies)")
        gone = 0
        for study in studies:
            if self._members(study):
                self._split_if_unlike(study)
                self._rebuild(study)
            else:
                self.store.remove(study)
                gone += 1
        # An empty review takes records from any models again.
        self._execute(
            "DELETE FROM settings WHERE name = 'models' AND NOT EXISTS (SELECT 1 FROM studies)"
        )
        return gone

    # Adding and withdrawing

    def put(self, document: Document, body: bytes, file: int, keep_first: bool) -> list[str]:
        """Store a copy, packed as `body`. Its study is "added", "updated" or "kept" as it was."""
        self.store.accept_models(document.models)
        traits = describe(document)
        place = _place(document, traits, file)
        query = "SELECT id, study FROM copy_places JOIN copies ON id = copy WHERE place = ?"
        copy, study = self._execute(query, (place,)).fetchone() or (None, None)
        if study is not None:  # The same record of the same file, read again.
            self._execute("UPDATE copy_bodies SET body = ? WHERE copy = ?", (body, copy))
            return self._merge_into(study, document, keep_first)
        if copy is not None:
            self._delete_copy(copy)
        keys = traits.keys()
        same, unsure = self._copies.find(traits, keys)
        if same:
            study = same.study
            self._keep_body(study)
            outcomes = self._merge_into(study, document, keep_first)
        else:
            study, outcomes = self.store.insert(document, body), ["added"]
        reason = same.comparison.reason if same else ""
        copy = self._copies.add(traits, keys, study, file, _position(document), reason)
        self._execute("REPLACE INTO copy_places VALUES (?, ?)", (place, copy))
        if same:
            self._execute("INSERT INTO copy_bodies VALUES (?, ?)", (copy, body))
        self._doubt(unsure, copy, study)
        return outcomes

    def adopt(self, study: int, document: Document, traits: Traits, file: int) -> None:
        """List a stored study as its own only copy."""
        keys = traits.keys()
        same, unsure = self._copies.find(traits, keys)
        copy = self._copies.add(traits, keys, study, file, _position(document), "")
        self._execute(
            "REPLACE INTO copy_places VALUES (?, ?)", (_place(document, traits, file), copy)
        )
        self._doubt(same or unsure, copy, study)

    def withdraw(self, pmid: int) -> int:
        """Remove the studies with this PMID, and say how many there were. Their copies stay."""
        query = "SELECT id, study FROM copy_keys JOIN copies ON id = copy WHERE key = ?"
        rows = self._execute(query, (pmid,)).fetchall()
        known = ((study, self._copies.traits(copy)) for copy, study in rows)
        studies = {study for study, each in known if each.pmid == pmid and not each.doubtful_pmid}
        for study in studies:
            self._keep_body(study)
            for copy in self._members(study):
                self._copies.hide(copy)
            self._execute("UPDATE copies SET study = NULL WHERE study = ?", (study,))
            self.store.remove(study)
        return len(studies)

    def study_like(self, traits: Traits, origin: tuple[str | None, int | None]) -> int | None:
        """
        The study that a record of our own export stands for. Studies that were kept apart may be
        all but alike, so the place that it first came from decides among them.
        """
        found = self._copies.compared(traits, traits.keys())
        near = [
            each
            for each in found
            if each.comparison.by
            or not each.comparison.conflict
            and each.comparison.titles >= Titles.UNKNOWN
        ]
        exact = set()
        for study in {each.study for each in near}:
            stored = self.store.existing_document(study)
            if stored.source and (stored.source.file, stored.source.position) == origin:
                return study
            if describe(stored).text == traits.text:
                exact.add(study)
        studies = exact or {each.study for each in near if each.comparison.by}
        return studies.pop() if len(studies) == 1 else None

    # What a person changes

    def update(self, study: int, document: Document, *, revised: bool = True) -> None:
        """Replace a study's record, and leave its copies as they were read."""
        self._keep_body(study)
        self.store.update(study, document, revised=revised)

    def join(self, study: int, other: int) -> int:
        """Make two studies one, under the older key. The more inclusive decision stands."""
        study, other = sorted((study, other))
        if study == other:
            return study
        ours, theirs = map(self.store.existing_document, (study, other))
        self._keep_body(study)
        self._keep_body(other)
        first = self._members(other)[0]
        # If the merge is undone, the other study gets its key and its decision back.
        waiting = self.copy_document(first)
        waiting.decision = theirs.decision
        _take_corrections(waiting, theirs)
        self._execute("UPDATE copy_bodies SET body = ? WHERE copy = ?", (pack(waiting), first))
        self._execute(
            "UPDATE copies SET former_study = ? WHERE study = ? AND former_study IS NULL",
            (other, other),
        )
        self._execute("UPDATE copies SET reason = ? WHERE id = ?", (BY_A_PERSON, first))
        self._execute("UPDATE copies SET study = ? WHERE study = ?", (study, other))
        self.store.remove(other)
        document = merged(ours, theirs)
        decisions = [each.decision for each in (ours, theirs) if each.decision]
        document.decision = min(decisions, key=lambda each: each.exclusiveness, default=None)
        self.store.update(study, document)
        return study

    def separate(self, copy: int) -> int:
        """Make a copy a study of its own, with any that a person merged along with it."""
        study, former = self._execute(
            "SELECT study, former_study FROM copies WHERE id = ?", (copy,)
        ).fetchone()
        query = "SELECT id FROM copies WHERE study = ? AND (id = ? OR former_study = ?) ORDER BY id"
        with_it = former if self._reason(copy) == BY_A_PERSON else None
        leaving = [row[0] for row in self._execute(query, (study, copy, with_it))]
        if leaving == self._members(study):
            leaving = [copy]
        new = self._move_out(leaving, with_it if with_it != study else None)
        self._rebuild(study)
        self.set_pair(self._members(study)[0], copy, "", settled=True)
        return new

    def set_pair(self, first: int, second: int, reason: str, *, settled: bool) -> None:
        """Note that two copies may be one study or, if that is `settled`, that they are not."""
        self._execute(
            "REPLACE INTO unsure VALUES (?, ?, ?, ?)", (*sorted((first, second)), reason, settled)
        )

    def copy_document(self, copy: int) -> Document:
        """A copy as it was read."""
        body, study = self._execute(
            "SELECT coalesce((SELECT body FROM copy_bodies WHERE copy = copies.id), "
            "(SELECT body FROM records WHERE id = study)), study FROM copies WHERE id = ?",
            (copy,),
        ).fetchone()
        document = self.store.unpack(body)
        document.study = study
        return document

    def copy_documents(self, study: int) -> list[Document]:
        """A study's copies as they were read, in that order."""
        return list(map(self.copy_document, self._members(study)))

    def _members(self, study: int) -> list[int]:
        rows = self._execute("SELECT id FROM copies WHERE study = ? ORDER BY id", (study,))
        return [copy for (copy,) in rows]

    def _reason(self, copy: int) -> str:
        return self._execute("SELECT reason FROM copies WHERE id = ?", (copy,)).fetchone()[0]

    def _keep_body(self, study: int) -> None:
        """Before a study's record first changes, give its only copy a body of its own."""
        self._execute(
            "INSERT OR IGNORE INTO copy_bodies SELECT copies.id, body FROM copies "
            "JOIN records ON records.id = study WHERE study = ? ORDER BY copies.id LIMIT 1",
            (study,),
        )

    def _delete_copy(self, copy: int) -> None:
        self._copies.hide(copy)
        self._execute("DELETE FROM copies WHERE id = ?", (copy,))
        self._execute("DELETE FROM copy_bodies WHERE copy = ?", (copy,))
        self._execute("DELETE FROM unsure WHERE first = ?", (copy,))

    def _merge_into(self, study: int, document: Document, keep_first: bool) -> list[str]:
        stored = self.store.existing_document(study)
        best = merged(stored, document) if keep_first else merged(document, stored)
        outcomes = ["updated" if keep_first or leads(document, stored) else "kept"]
        if stored.duplicate_of is None:
            best.duplicate_of = None
        # An old export must not take back what has been decided since.
        if stored.decision and stored.decision.decision:
            best.decision = stored.decision
            if document.decision and document.decision.decision not in (
                None,
                stored.decision.decision,
            ):
                outcomes.append(OVERRULED)
        self.store.update(study, best)
        return outcomes

    def _doubt(self, other: Likeness | None, copy: int, study: int) -> None:
        """List a pair for a person, unless its two studies have been paired before."""
        if other is None:
            return
        known = self._execute(
            "SELECT 1 FROM copies a JOIN unsure ON first = a.id JOIN copies b ON b.id = second "
            "WHERE a.study IN (?1, ?2) AND b.study IN (?1, ?2) AND a.study != b.study",
            (study, other.study),
        )
        if not known.fetchone():
            self.set_pair(other.copy, copy, other.comparison.reason, settled=False)

    def _move_out(self, copies: list[int], key: int | None = None) -> int:
        document = reduce(_newer_first, map(self.copy_document, copies))
        document.duplicate_of = None
        free = key is not None and self.store.document(key) is None
        study = self.store.insert(document, pack(document), key if free else None)
        for copy in copies:
            self._execute(
                "UPDATE copies SET study = ?, former_study = NULL WHERE id = ?", (study, copy)
            )
        self._execute("UPDATE copies SET reason = '' WHERE id = ?", (copies[0],))
        return study

    def _split_if_unlike(self, study: int) -> None:
        """Copies that only a removed one held together go back to being separate studies."""
        first, *rest = self._members(study)
        groups = [[first]]
        query = "SELECT former_study FROM copies WHERE id = ?"
        for copy in rest:
            traits = self._copies.traits(copy)
            if self._execute(query, (copy,)).fetchone()[0]:
                groups[0].append(copy)
                continue
            like = (g for g in groups if any(compare(traits, self._copies.traits(c)).by for c in g))
            if group := next(like, None):
                group.append(copy)
            else:
                groups.append([copy])
        for group in groups[1:]:
            self._move_out(group)
            reason = compare(*map(self._copies.traits, (first, group[0]))).reason
            self.set_pair(first, group[0], reason, settled=False)

    def _rebuild(self, study: int) -> None:
        """Make a study's record from the copies that it has left, with what a person said of it."""
        stored, documents = self.store.existing_document(study), self.copy_documents(study)
        for document in documents:
            _take_corrections(document, stored)
        document = reduce(_newer_first, documents)
        document.decision, document.duplicate_of = stored.decision, None
        self._execute("UPDATE copies SET reason = '' WHERE id = ?", self._members(study)[:1])
        self.store.update(study, document)


def _newer_first(older: Document, newer: Document) -> Document:
    return merged(newer, older)


def _take_corrections(document: Document, corrected: Document) -> None:
    if corrected.is_corrected:
        person = Document.from_json(corrected.to_json())
        person.facts = [fact for fact in corrected.facts or () if fact.origin == "user"]
        if document.inherit_corrections(person):
            Facts().annotate([document])


def _position(document: Document) -> int | None:
    position = document.source.position if document.source else None
    return position if position and 0 < position < 2**63 else None


def _place(document: Document, traits: Traits, file: int) -> int:
    return short_hash(f"{file} {_position(document)} {traits.pack()}")
