"""What the columns of a table mean, whichever vendor named them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pico_allen.formats.own_table import CHECKSUMS, NO_CHECKSUMS, is_ours
from pico_allen.formats.readers.shared import citations, trials
from pico_allen.formats.readers.shared.cells import (
    as_date,
    is_answer,
    is_prose,
    is_wordy,
    simplify,
    unwrap,
    whole_number,
)
from pico_allen.formats.readers.shared.notices import relations_in_flags
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import Reading
from pico_allen.formats.readers.shared.sentence_rows import SentenceColumns
from pico_allen.record.document import Document

#: These may hold abstracts, or a reviewer's remarks, or whole papers.
VAGUE_ABSTRACTS = ("summary", "text")

# Names as `simplify` leaves them, the best first.
_NAMES = {
    "abstract": "abstract abstracts abstractnote abstracttext ab n2 notesabstract abstractsummary "
    "articleabstract paperabstract englishabstract abstractenglish abstracten originalabstract "
    "briefsummary resumen resumo resume zusammenfassung abstractinvertedindex summary text",
    "title": "title titles articletitle documenttitle primarytitle titleprimary ti t1 itemtitle "
    "papertitle studytitle brieftitle publictitle displayname titulo titre titel originaltitle "
    "scientifictitle officialtitle",
    "pmid": "pmid pubmedid medlinepmid pubmed pm idspmid",
    "doi": "doi di do itemdoi digitalobjectidentifier doilink doiurl",
    "own_id": "id recordid abstractid",
    "accession": "key covidence lensid eid centralid ut utuniquewosid accessionnumber an ui pui "
    "embaseaccessionid referenceid refid itemid storeid nctnumber trialid internalid",
    "authors": "authors author authornames authorsprimary firstauthors af au a1 authorfullnames "
    "creators contributors authorshipsauthordisplayname",
    "year": "year publicationyear pubyear publishedyear yearpublished yearofpublication py yr y1 "
    "publicationdate datepublished dateofpublication pubdate coverdate date",
    "journal": "journal journaltitle journalname sourcetitle publicationtitle journalbook pubtitle "
    "periodicalfull secondarytitle parenttitle primarylocationsourcedisplayname jn jf jo t2 so "
    "publication source",
    "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus meshterms manualtags "
    "automatictags subjects subjectterms de kw mh emtreemedicalindexterms emtreedrugindexterms "
    "mesh meshheadings meshdescriptorname",
    "language": "language languageoforiginaldocument articlelanguage la lg",
    "volume": "volume vol bibliovolume vl vi vo",
    "issue": "issue issuenumber biblioissue is ip",
    "pages": "pages pagination pageinfo medlinepgn pagestart startpage firstpage bibliofirstpage "
    "bp sp pg articlenumber artno artnumber ar c7",
    "last_page": "pageend endpage lastpage bibliolastpage otherpages ep",
    "types": "publicationtype publicationtypes documenttype itemtype referencetype pubtype dt pt "
    "m3 ty type",
    "link": "url link externalurl fulltextlink",
    "notes": "extra",
    "database": "database db",
}
_ROLES = {
    name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())
}
#: The roles that do little to show that a row is a header.
_MINOR = ("volume", "issue", "pages", "last_page", "types")
_PUBMED_CSV = {"pmid", "title", "citation", "firstauthor"}
_EMBASE_SOURCE = re.compile(r"(.{1,300}?) \(([12][0-9]{3})\).*Date of Publication")
_YES = ("true", "yes", "1")


def role_of(name: str) -> str | None:
    """What a column of this name holds, such as `"abstract"`, if that is known."""
    return _ROLES.get(simplify(name[:200]), (None,))[0]


def name_list(names: Iterable[str]) -> str:
    """Names for a message."""
    shown = [repr(name[:60]) for name in names if name]
    return ", ".join(shown[:80]) + " and more" * (len(shown) > 80)


class Columns:
    """The header row of a table, and which of its columns hold which field."""

    def __init__(self, header: Sequence[str], reading: Reading) -> None:
        self._reading = reading
        self._simple = simple = [simplify(name[:200]) for name in header]
        self.header = [name.strip() for name in header]
        self._keys: list[str] = []
        self.roles: dict[str, list[int]] = {}
        known = [
            # "Abstract?" asks a question, so a plain "Abstract" goes before it.
            (_ROLES[name][0], self.header[index].endswith("?"), _ROLES[name][1], index)
            for index, name in enumerate(simple)
            if name in _ROLES
        ]
        for role, *_, index in sorted(known):
            self.roles.setdefault(role, []).append(index)
        self._is_web_of_science = "pt" in simple and not {"ut", "bp", "ar"}.isdisjoint(simple)
        if self._is_web_of_science:
            # Its ID is Keywords Plus, its SP a meeting's sponsor, and its PG a count of pages.
            self.roles.setdefault("keywords", []).extend(self.roles.pop("own_id", []))
            self._drop("pages", (i for i, name in enumerate(simple) if name in ("sp", "pg")))
        self._missing = ""
        self._chosen = {"abstract": reading.abstract_column, "title": reading.title_column}
        for role, wanted in self._chosen.items():
            if wanted is not None:
                self.roles[role] = self._find(wanted)
                self._missing = self._missing if self.roles[role] else wanted
        self._is_registry = trials.is_registry(simple) and not any(self._chosen.values())
        #: How much this row looks like a header.
        self.score = 2 * self._is_registry + sum(
            1 + (role in ("abstract", "title"))
            for role, found in self.roles.items()
            if found and role not in _MINOR
        )
        self.sentences = SentenceColumns(header, reading)
        if self.sentences.fit:
            self.score = max(self.score, 5)

    @property
    def has_abstract(self) -> bool:
        """Whether a column holds the abstracts, or their sentences, or the fields of a trial."""
        return bool(self.roles.get("abstract")) or self._is_registry or self.sentences.fit

    def _find(self, wanted: str) -> list[int]:
        exact = [index for index, name in enumerate(self._names()) if name == wanted.strip()]
        simple = simplify(wanted)
        near = [index for index, name in enumerate(self._simple) if name and name == simple]
        return (exact or near)[:1]

    def _drop(self, role: str, indices: Iterable[int]) -> None:
        unwanted = set(indices)
        self.roles[role] = [index for index in self.roles.get(role, ()) if index not in unwanted]

    def choose(self, rows: Sequence[Sequence[str]], line: int) -> None:
        """Set aside the columns whose cells in `rows` belie their names, or raise if unsure."""

        def cells(role: str) -> dict[int, list[str]]:
            return {
                index: [cell for row in rows if index < len(row) and (cell := unwrap(row[index]))]
                for index in self.roles.get(role, ())
            }

        for role in (role for role, wanted in self._chosen.items() if wanted is None):
            found = cells(role)
            wordy = {i for i, each in found.items() if any(is_wordy(cell) for cell in each)}
            self._drop(
                role,
                (
                    index
                    for index, each in found.items()
                    if each and index not in wordy
                    if (wordy and role == "abstract") or all(map(is_answer, each))
                ),
            )
        if self._chosen["abstract"] is None:
            self._choose_among_vague(cells("abstract"), len(rows), line)
        for index, each in cells("pmid").items():
            if not _could_be_pmids(each, self._simple[index]):
                self._drop("pmid", [index])

    def _choose_among_vague(self, found: dict[int, list[str]], count: int, line: int) -> None:
        vague = [i for i in found if self._simple[i] in VAGUE_ABSTRACTS or "?" in self.header[i]]
        # One record alone cannot show that the plainly named column is never filled.
        if any(each or count == 1 for index, each in found.items() if index not in vague):
            self._drop("abstract", vague)
        elif len({tuple(found[index]) for index in vague if found[index]}) > 1:
            names = name_list(self._names()[index] for index in vague)
            cause = f"more than one column could hold the abstracts: {names}"
            raise self._reading.ask(
                f"{cause}. Name one with --abstract-column", self._names(), line
            )

    def check(self, rows: Sequence[Sequence[str]], line: int) -> None:
        """Choose the columns, and raise or warn if none has abstracts. `rows` are the first."""
        reading = self._reading
        found = f"the columns are {name_list(self.header)}"
        if self._missing:
            raise reading.ask(f"no column is named {self._missing!r}; {found}", self._names(), line)
        if is_ours(self.header) and CHECKSUMS not in self.header:
            reading.warn(NO_CHECKSUMS, line)
        self.choose(rows, line)
        if self.roles.get("abstract") or self._is_registry:
            return
        advice = f"no column of abstracts was found; {found}. Name it with --abstract-column"
        if _PUBMED_CSV.issubset(self._simple):
            advice = (
                "PubMed's CSV has no abstracts, so only its titles were read. In PubMed choose "
                'Save, then the format "PubMed" (or Send to, Citation manager), and use that file'
            )
        elif reading.title_column is None and not self._is_list_of_citations(rows):
            raise reading.ask(f"{advice}, and the titles with --title-column", self._names(), line)
        reading.warn(advice, line)
        reading.lacks_abstracts = True

    def _is_list_of_citations(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether this is a database's export in which no unknown column could hold abstracts."""
        details = {"authors", "year", "journal", "doi", "pmid"} & self.roles.keys()
        known = {index for found in self.roles.values() for index in found}
        prose = any(is_prose(c) for row in rows[:20] for i, c in enumerate(row) if i not in known)
        return bool(self.roles.get("title")) and len(details) >= 2 and not prose

    def _names(self) -> list[str]:
        """A name of its own for each column: a repeated one gets a number."""
        if not self._keys:
            used: dict[str, int] = {}
            for index, name in enumerate(self.header):
                name = name or f"column {index + 1}"
                while name in used:
                    used[name] += 1
                    name = f"{name} ({used[name]})"
                used[name] = 1
            self._keys = list(used)
        return self._keys

    def fields(self, row: Sequence[str]) -> dict[str, str]:
        """Each column's cell. An unnamed column counts if it is filled."""
        cells = zip(self._names(), self.header, row, strict=True)
        return {key: cell for key, name, cell in cells if name or cell.strip()}

    def to_document(self, row: Sequence[str]) -> Document:
        """The tidy fields of a row as wide as the header."""

        def filled(indices: Iterable[int]) -> list[str]:
            return [cell for index in indices if (cell := unwrap(row[index]))]

        def every(role: str) -> list[str]:
            return filled(self.roles.get(role, ()))

        def first(role: str) -> str:
            return next(iter(every(role)), "")

        def named(names: str) -> list[str]:
            return filled(self._simple.index(n) for n in names.split() if n in self._simple)

        abstracts = [citations.from_inverted_index(cell) or cell for cell in every("abstract")]
        abstract = citations.choose_abstract(*([e] for e in abstracts if not is_answer(e)))
        if self._is_registry:
            return trials.trial_document(named, abstract)
        pmids = [whole_number(cell) for cell in every("pmid")]
        if citations.is_medline(*every("database")):
            pmids += every("accession")
        # Without a column for either, Embase has "Journal (2014) 3:3 (152-160)" as the source.
        cited = _EMBASE_SOURCE.match(first("journal"))
        retracted = [cell for cell in named("isretracted retracted") if cell.lower() in _YES]
        document = citations.make_document(
            title=citations.best_title(*every("title")),
            abstract=abstract,
            own_id=first("own_id"),
            identifier=first("accession"),
            pmid=citations.as_pmid(*pmids)
            or citations.marked_pmid(*every("pmid"), *every("accession"), *every("link"))
            or citations.pmid_in_notes(*re.findall(r"PMID: [0-9]+", first("notes"))),
            doi=citations.find_doi(*every("doi")) or citations.doi_in_links(*every("link")),
            authors=citations.split_authors(first("authors")),
            year=citations.find_year(*map(as_date, every("year")), cited[2] if cited else ""),
            journal=cited[1] if cited else first("journal"),
            keywords=citations.split_keywords(every("keywords"), commas=True),
            language=first("language"),
            place=pagination(
                *(whole_number(first(role)) for role in ("volume", "issue", "pages", "last_page")),
                cited=" ".join(named("citation source")),
            ),
            publication_types=every("types"),
            relations=relations_in_flags(" ".join(named("flags"))) + ["Retracted"] * len(retracted),
        )
        if named("registration") == [document.citation.id] and is_ours(self.header):
            # Our own row for a registered trial, whose facts the text would not give again.
            found = ("".join(named(name)[:1]) for name in ("studydesign", "samplesize"))
            document.add_facts(trials.trial_facts(str(document.citation.id), *found))
        return document


def _could_be_pmids(cells: list[str], name: str) -> bool:
    """A column may say whether PubMed found the record, or number the rows."""
    numbers = [int(pmid) for cell in cells if (pmid := citations.as_pmid(whole_number(cell)))]
    largest = max(numbers, default=10**8)
    if name in ("pubmed", "pm"):
        return largest > 9999
    is_counter = len(numbers) >= 10 and numbers == list(range(1, len(numbers) + 1))
    return not (is_counter or (largest == 1 and len(cells) > 1))
