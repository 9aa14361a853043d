"""A review in one file, from its exports to its decisions."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pico_allen.errors import InputError
from pico_allen.extraction import with_facts
from pico_allen.files import PathLike, refuse_to_overwrite, write_text
from pico_allen.formats.writers import format_of, write_documents
from pico_allen.pipeline.carried_decisions import with_decisions
from pico_allen.pipeline.ingest import expand, ingest
from pico_allen.pipeline.job import run_pipeline
from pico_allen.pipeline.pools import Pool
from pico_allen.pipeline.settings import Settings
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter, Reporter
from pico_allen.record.screening import Decision
from pico_allen.review import corrections, decisions
from pico_allen.review.flow import Flow, count_flow
from pico_allen.review.flow_diagram import flow_diagram
from pico_allen.review.holdings import OVERRULED, Holdings
from pico_allen.review.index import Index
from pico_allen.review.intake import Intake
from pico_allen.review.listings import Copy, FileCounts, Listings, UnsurePair
from pico_allen.review.store import NotFound
from pico_allen.streams import Location

if TYPE_CHECKING:
    from pico_allen.review.queue import Queue

Record = dict[str, Any]


class Review(Index):
    """
    An `Index` with its files, merges, decisions and corrections.

    ```python
    with pico_allen.Review("review.db", create=True) as review:
        review.add_files(["pubmed.nbib", "embase.ris"])
        review.question = "Randomised trials of honey for cough in children"
        for record in review.next(10):
            review.decide(record["study"], "include")
        print(review.flow())
    ```

    A `study` is a number that lasts for the life of the file. Each change is on disk when its
    method returns. An unknown study, copy or file raises `NotFound`, which is an `InputError`.
    """

    # Settings

    @property
    def question(self) -> str:
        """What the review asks, from which records are ranked."""
        return self.setting("question")

    @question.setter
    def question(self, text: str) -> None:
        self.set_setting("question", text)

    @property
    def name(self) -> str:
        """What the reviewer calls it: at first, its file's name."""
        return self.setting("name") or Path(self._database.name).stem

    @name.setter
    def name(self, text: str) -> None:
        self.set_setting("name", text)

    def setting(self, name: str) -> str:
        """A text that `set_setting` has stored, or `""`."""
        with self._reading() as (_, store):
            return store.setting(f"review {name}")

    def set_setting(self, name: str, text: str) -> None:
        """Keep a small text with the review."""
        if not isinstance(text, str):
            raise InputError(f"the {name} must be text")
        with self._changing() as (holdings, _):
            holdings.store.set_setting(f"review {name}", text)

    # Files

    def add_files(
        self,
        paths: Iterable[Location] | Location,
        *,
        name: str | None = None,
        annotator: Annotator | Pool | None = None,
        reporter: Reporter | None = None,
        abstract_column: str | None = None,
        title_column: str | None = None,
        keep_first: bool = False,
    ) -> list[FileCounts]:
        """
        Read and label exports, merge their copies, and return each file's counts. A file that is
        already in the review, with the same name and bytes, is not counted again.

        # Parameters

        paths : files, folders or URLs
        name : `str`, optional
            What to call a file whose path means nothing to the user.
        annotator : `Annotator` or `Pool`, optional
            By default, the bundled models, which leave labelled records as they are.
        reporter : `Reporter`, optional
            Told of progress and faults. By default a damaged record is logged and counted as
            skipped, and an unreadable file is raised.
        abstract_column, title_column : `str`, optional
            As for `pico_allen.read`.
        keep_first : `bool`, optional (default = `False`)
            Whether a study's first copy is preferred to its latest, where they are equally full.
        """
        files = files_for(self._database.name, paths)
        annotator = annotator or self._bundled_models
        pool = annotator if isinstance(annotator, Pool) else Pool(annotator)
        settings = Settings(abstract_column=abstract_column, title_column=title_column)
        intake = Intake(
            files, name, [abstract_column, title_column], reporter or _Logging(), keep_first
        )
        overruled = self.changes[OVERRULED]
        self.take(run_pipeline(files, settings, pool, intake, None, name), intake)
        if overruled := self.changes[OVERRULED] - overruled:
            cause = f"{overruled} decision(s) differ from the review's, which stand"
            cause += "; `allennlp index --decisions` takes the file's instead"
            intake.warning(InputError(cause))
        if not intake.file_ids:
            return []
        with self._changing() as (holdings, listings):
            intake.finish(holdings)
            added = set(intake.file_ids.values())
            return [file for file in listings.files() if file.id in added]

    @cached_property
    def _bundled_models(self) -> Annotator:
        return Settings(relabel=False).annotator(None)

    def files(self) -> list[FileCounts]:
        """Each file's counts, in the order of adding. Their `new` add up to `len(review)`."""
        with self._listing() as listings:
            return listings.files()

    def remove_file(self, file: int | PathLike) -> int:
        """
        Take out one file, by its id or name, and return how many studies went with it. A study
        that another file has stays, with its decision and corrections.
        """
        with self._changing() as (holdings, listings):
            files, name = listings.files(), file if isinstance(file, int) else os.fspath(file)
            found = [each.id for each in files if name in (each.id, each.name)]
            found = found or [each.id for each in files if name == os.path.basename(each.name)]
            if not found:
                raise NotFound(f"has no file {name!r}", self._database.name)
            if found[1:]:
                cause = f"has several files called {name!r}; give one of the numbers {found}"
                raise InputError(cause, self._database.name)
            return holdings.remove_file(found[0])

    # Screening

    def next(self, count: int = 1) -> list[Record]:
        """Up to `count` undecided records, the likeliest first, each with its key as `study`."""
        if count < 0:
            raise InputError("the count cannot be negative")
        return [
            document.with_study() for _, document in self.studies(islice(self._ranked(), count))
        ]

    def _ranked(self) -> Iterable[int]:
        question, decided = self.question, self.decisions()
        if not (question.strip() or decided):
            return self.revisions()
        return self._queue.undecided(self.revisions(), question, decided)

    @cached_property
    def _queue(self) -> Queue:
        # Importing scikit-learn takes a second, which a search should not wait for.
        from pico_allen.review.queue import Queue

        return Queue(self._stream)

    def record(self, study: int) -> Record:
        """One study's record, with its key as `study`."""
        return self.document(study).with_study()

    def document(self, study: int) -> Document:
        """One study's record, as a `Document`."""
        with self._reading() as (_, store):
            return with_facts(store.existing_document(Listings(store).study(study)))

    def studies(self, keys: Iterable[int]) -> Iterator[tuple[int, Document]]:
        """Each of these studies that is still there, with its document."""
        return ((each.study or 0, with_facts(each)) for each in self._stream(list(keys)))

    @property
    def revision(self) -> int:
        """A number that grows whenever a study comes or goes, or its text or facts change."""
        with self._reading() as (_, store):
            return int(store.setting("revision") or 0)

    def revisions(self) -> dict[int, int]:
        """Each study, with the `revision` at which it last changed."""
        with self._listing() as listings:
            return listings.revisions()

    def decide(
        self, study: int, decision: str | None, *, reason: str | None = "", note: str | None = ""
    ) -> None:
        """Record `"include"`, `"exclude"` or `"maybe"`. `None` leaves the study undecided."""
        checked = decisions.checked(decision, reason, note)
        with self._changing() as (holdings, listings):
            decisions.decide(holdings, listings.study(study), checked)

    def undo(self) -> int | None:
        """Take back the latest decision, and return its study, or `None` if there is none left."""
        with self._changing() as (holdings, _):
            return decisions.undo(holdings)

    def decisions(self) -> dict[int, Decision]:
        """The decided studies, in the order in which they were decided."""
        with self._listing() as listings:
            return listings.decisions()

    def import_decisions(
        self,
        paths: Iterable[Location] | Location,
        *,
        name: str | None = None,
        reporter: Reporter | None = None,
    ) -> int:
        """
        Take the decisions in files that `export` wrote, perhaps edited since, in place of the
        review's, and return how many changed. No record is added, and a blank changes nothing.
        """
        reporter = reporter or _Logging()
        items = with_decisions(
            ingest(files_for(self._database.name, paths), reporter, name=name), reporter
        )
        found = decisions.carried(item for item in items if isinstance(item, Document))
        with self._changing() as (holdings, _):
            return decisions.take(holdings, found, reporter)

    # Corrections

    def correct_labels(
        self, study: int, scheme: str, labels: Sequence[str | None] | None
    ) -> Record:
        """
        Set a study's `"labels"` or `"pico_labels"`, one for each sentence, and return its record.
        `None` goes back to the model's. Search and exports follow at once.
        """
        with self._correcting(study) as (document, copies):
            corrections.correct_labels(document, scheme, labels, copies)
        return document.with_study()

    def correct_fact(
        self, study: int, kind: str, values: Sequence[corrections.Value] | corrections.Value | None
    ) -> Record:
        """
        Set a study's facts of one kind, such as `"sample_size"`, and return its record. `[]`
        leaves the cell blank, and `None` goes back to what the export and the models gave.
        """
        with self._correcting(study) as (document, copies):
            corrections.correct_fact(document, kind, values, copies)
        return document.with_study()

    # Duplicates

    def copies(self, study: int) -> list[Copy]:
        """Every copy of a study, as it was read."""
        with self._listing() as listings:
            return listings.copies(listings.study(study))

    def merges(self, limit: int | None = None, offset: int = 0) -> list[list[Copy]]:
        """The copies of each study that has several."""
        with self._listing() as listings:
            return [listings.copies(study) for study in listings.merged_studies()[offset:][:limit]]

    def merge_count(self) -> int:
        """How many studies have several copies."""
        with self._listing() as listings:
            return len(listings.merged_studies())

    def merge(self, study: int, other: int) -> int:
        """Make two studies one, and return its key. The more inclusive decision stands."""
        with self._changing() as (holdings, listings):
            return holdings.join(listings.study(study), listings.study(other))

    def separate(self, copy: int) -> int:
        """Undo a merge: make a copy a study of its own, and return its key."""
        with self._changing() as (holdings, listings):
            if len(listings.copies(listings.copy(copy).study)) < 2:
                raise InputError(f"copy {copy} is a study of its own already", self._database.name)
            return holdings.separate(copy)

    def unsure(self, limit: int | None = None, offset: int = 0) -> list[UnsurePair]:
        """The pairs that may be one study. They stay apart until a person settles them."""
        with self._listing() as listings:
            rows = listings.unsure_rows()[offset:][:limit]
            return [UnsurePair(listings.copy(a), listings.copy(b), why) for a, b, why, *_ in rows]

    def unsure_count(self) -> int:
        """How many pairs are still to be settled."""
        with self._listing() as listings:
            return len(listings.unsure_rows())

    def settle(self, first: int, second: int, same: bool) -> None:
        """Say whether two copies are one study."""
        with self._changing() as (holdings, listings):
            studies = [listings.copy(copy).study for copy in (first, second)]
            if same:
                holdings.join(*studies)
            elif studies[0] == studies[1] and first != second:
                holdings.separate(max(first, second))
            else:
                holdings.set_pair(first, second, "", settled=True)

    # Reporting

    def flow(self) -> Flow:
        """The PRISMA counts."""
        with self._listing() as listings:
            return count_flow(listings)

    def flow_diagram(self) -> str:
        """The PRISMA flow diagram, as SVG."""
        return flow_diagram(self.flow())

    def export(self, path: PathLike, query: str | None = None) -> int:
        """
        Write the studies, or a query's hits, with their decisions and merges, and return how many
        there were. The extension picks the format, and `.svg` is the flow diagram.
        """
        refuse_to_overwrite(path, [self._database.name])
        if format_of(path) != "svg":
            return write_documents(self.for_export(query), path)
        flow = self.flow()
        write_text(path, flow_diagram(flow))
        return flow["studies"]

    def for_export(self, query: str | None = None, *, screening: bool = True) -> Iterator[Document]:
        """`documents`, each with its other copies and, for `screening`, room for a decision."""
        documents = self.documents(query)
        doubts = defaultdict(list)
        with self._listing() as listings:
            merged = set(listings.merged_studies())
            for first, _, reason, _, study in listings.unsure_rows():
                doubts[study].append((first, reason))

        def completed(document: Document) -> Document:
            study = document.study or 0
            document.other_copies = [each for each in document.other_copies if each.merged]
            if study in merged or study in doubts:
                with self._listing() as listings:
                    document.other_copies = listings.other_copies(study, doubts[study])
            if screening:
                document.decision = document.decision or Decision()
            return document

        return map(completed, documents)

    @contextmanager
    def _listing(self) -> Iterator[Listings]:
        with self._reading() as (_, store):
            yield Listings(store)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Holdings, Listings]]:
        with self._writing() as store:
            yield Holdings(store), Listings(store)
        # Whoever copies the one file while the review is open then has this change too.
        self._database.fold_in()

    @contextmanager
    def _correcting(self, key: int) -> Iterator[tuple[Document, list[Document]]]:
        with self._changing() as (holdings, listings):
            study = listings.study(key)
            document = with_facts(holdings.store.existing_document(study))
            yield document, holdings.copy_documents(study)
            holdings.update(study, document)


def files_for(review: PathLike, paths: Iterable[Location] | Location) -> list[str]:
    """The files under `paths`, without the review's own, which may lie in the same folder."""
    own = [os.path.realpath(review) + end for end in ("", "-wal", "-shm", "-journal")]
    return [file for file in expand(paths) if os.path.realpath(file) not in own]


class _Logging(CallbackReporter):
    """Logs damaged records and goes on, but raises for a file of which nothing can be read."""

    def __init__(self) -> None:
        super().__init__(self.warning)

    def failure(self, error: InputError) -> None:
        raise error from None
