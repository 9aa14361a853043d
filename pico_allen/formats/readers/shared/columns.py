"""What the columns of a table mean, whichever vendor named them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.cells import simplify, unwrap, whole_number
from pico_allen.formats.readers.shared.reading import Reading
from pico_allen.formats.readers.shared.sentence_rows import SentenceColumns
from pico_allen.record.document import Document

# Names as `simplify` leaves them, the best first.
_NAMES = {
    "abstract": "abstract abstracts abstractnote abstracttext ab n2 notesabstract abstractsummary "
    "articleabstract paperabstract originalabstract briefsummary resumen resumo resume "
    "zusammenfassung text",
    "title": "title titles articletitle documenttitle primarytitle titleprimary ti t1 itemtitle "
    "papertitle studytitle displayname titulo titre titel originaltitle",
    "pmid": "pmid pubmedid medlinepmid pubmed pm idspmid",
    "doi": "doi di do itemdoi digitalobjectidentifier doilink doiurl",
    "own_id": "id recordid abstractid",
    "accession": "key covidence lensid eid centralid ut utuniquewosid accessionnumber an ui pui "
    "embaseaccessionid referenceid refid itemid storeid nctnumber internalid",
    "authors": "authors author authornames authorsprimary firstauthors af au a1 authorfullnames "
    "creators contributors authorshipsauthordisplayname",
    "year": "year publicationyear pubyear publishedyear yearpublished yearofpublication py yr y1 "
    "publicationdate datepublished dateofpublication pubdate coverdate date",
    "journal": "journal journaltitle journalname sourcetitle publicationtitle journalbook pubtitle "
    "periodicalfull secondarytitle parenttitle jn jf jo t2 so publication source",
    "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus meshterms manualtags "
    "automatictags subjects subjectterms de kw mh emtreemedicalindexterms emtreedrugindexterms",
    "language": "language languageoforiginaldocument articlelanguage la lg",
    "link": "url link externalurl fulltextlink",
    "notes": "extra",
    "database": "database db",
}
_ROLES = {
    name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())
}
_PUBMED_CSV = {"pmid", "title", "citation", "firstauthor"}
_EMBASE_SOURCE = re.compile(r"(.{1,300}?) \(([12][0-9]{3})\).*Date of Publication")


class Columns:
    """The header row of a table, and which of its columns hold which field."""

    def __init__(self, header: Sequence[str], reading: Reading) -> None:
        self._reading = reading
        self._simple = simple = [simplify(name[:200]) for name in header]
        self.header = [name.strip() for name in header]
        self.roles: dict[str, list[int]] = {}
        known = [(*_ROLES[name], index) for index, name in enumerate(simple) if name in _ROLES]
        for role, _, index in sorted(known):
            self.roles.setdefault(role, []).append(index)
        if "pt" in simple and "ut" in simple:  # Web of Science's ID is Keywords Plus
            self.roles.setdefault("keywords", []).extend(self.roles.pop("own_id", []))
        self._missing = ""
        for role, wanted in (
            ("abstract", reading.abstract_column),
            ("title", reading.title_column),
        ):
            if wanted is not None:
                self.roles[role] = self._find(wanted)
                self._missing = self._missing if self.roles[role] else wanted
        #: How much this row looks like a header.
        self.score = sum(
            (1 + (role in ("abstract", "title"))) for role, found in self.roles.items() if found
        )
        self.sentences = SentenceColumns(header, reading)
        if self.sentences.fit:
            self.score = max(self.score, 5)
        self.has_abstract = bool(self.roles.get("abstract")) or self.sentences.fit
        self._keys: list[str] = []

    def _find(self, wanted: str) -> list[int]:
        exact = [index for index, name in enumerate(self.header) if name == wanted.strip()]
        simple = simplify(wanted)
        near = [index for index, name in enumerate(self._simple) if name and name == simple]
        return (exact or near)[:1]

    def check(self, rows: Sequence[Sequence[str]], line: int) -> None:
        """Raise or warn if there is no abstract column. `rows` are the first under the header."""
        reading = self._reading
        names = [repr(name[:60]) for name in self.header if name]
        found = f"the columns are {', '.join(names[:80])}{' and more' * (len(names) > 80)}"
        if self._missing:
            raise reading.error(f"no column is named {self._missing!r}; {found}", line)
        if self.has_abstract:
            return
        advice = f"no column of abstracts was found; {found}. Name it with --abstract-column"
        if _PUBMED_CSV.issubset(self._simple):
            advice = (
                "PubMed's CSV has no abstracts, so only its titles were read. In PubMed choose "
                'Save, then the format "PubMed" (or Send to, Citation manager), and use that file'
            )
        elif reading.title_column is None and not self._is_list_of_citations(rows):
            raise reading.error(f"{advice}, and the titles with --title-column", line)
        reading.warn(advice, line)
        reading.lacks_abstracts = True

    def _is_list_of_citations(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether this is a database's export in which no unknown column could hold abstracts."""
        details = {"authors", "year", "journal", "doi", "pmid"} & self.roles.keys()
        known = {index for found in self.roles.values() for index in found}
        prose = any(
            cell.count(" ") > 20 or re.search(r"\w \w+ [a-z]+\.$", cell[-80:])
            for row in rows
            for index, cell in enumerate(row)
            if index not in known
        )
        return "title" in self.roles and len(details) >= 2 and not prose

    def fields(self, row: Sequence[str]) -> dict[str, str]:
        """Each column's cell. A repeated name gets a number; an unnamed column counts if filled."""
        if not self._keys:
            used: dict[str, int] = {}
            for index, name in enumerate(self.header):
                name = name or f"column {index + 1}"
                while name in used:
                    used[name] += 1
                    name = f"{name} ({used[name]})"
                used[name] = 1
            self._keys = list(used)
        cells = zip(self._keys, self.header, row, strict=True)
        return {key: cell for key, name, cell in cells if name or cell.strip()}

    def to_document(self, row: Sequence[str]) -> Document:
        """The tidy fields of a row as wide as the header."""

        def every(role: str) -> list[str]:
            cells = (unwrap(row[index]) for index in self.roles.get(role, ()))
            return [cell for cell in cells if cell]

        def first(role: str) -> str:
            return next(iter(every(role)), "")

        pmids = [whole_number(cell) for cell in every("pmid")]
        if citations.is_medline(*every("database")):
            pmids += every("accession")
        # Without a column for either, Embase has "Journal (2014) 3:3 (152-160)" as the source.
        cited = _EMBASE_SOURCE.match(first("journal"))
        return citations.make_document(
            title=citations.tidy(first("title")),
            abstract=citations.join_abstract([first("abstract")]),
            own_id=first("own_id"),
            identifier=first("accession"),
            pmid=citations.as_pmid(*pmids)
            or citations.marked_pmid(*every("pmid"), *every("accession"), *every("link"))
            or citations.pmid_in_notes(*re.findall(r"PMID: [0-9]+", first("notes"))),
            doi=citations.find_doi(*every("doi")) or citations.doi_in_links(*every("link")),
            authors=citations.split_authors(first("authors")),
            year=citations.find_year(*map(whole_number, every("year")), cited[2] if cited else ""),
            journal=cited[1] if cited else first("journal"),
            keywords=citations.split_keywords(every("keywords"), commas=True),
            language=first("language"),
        )
