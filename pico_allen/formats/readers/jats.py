"""JATS, in which PMC and publishers keep whole articles. Only the front matter is read."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.readers.shared.field_table import FieldTable
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import (
    Element,
    elements,
    fields_of,
    has_element,
    text_of,
)
from pico_allen.streams import TextStream

_PATHS = {
    "title": "article-meta/title-group/article-title article-meta/title-group//trans-title",
    "identifier": "article-meta/article-id[@pub-id-type='pmcid'] "
    "article-meta/article-id[@pub-id-type='pmc']",
    "pmid": "article-meta/article-id[@pub-id-type='pmid']",
    "doi": "article-meta/article-id[@pub-id-type='doi']",
    "year": "article-meta/pub-date[@pub-type='ppub']/year "
    "article-meta/pub-date[@pub-type='collection']/year article-meta/pub-date/year",
    "journal": "journal-meta//journal-title",
    "keywords": "article-meta/kwd-group/kwd",
    "volume": "article-meta/volume",
    "issue": "article-meta/issue",
    "pages": "article-meta/fpage article-meta/elocation-id",
    "last_page": "article-meta/lpage",
}
#: Kinds of abstract that stand for the study only if it has no other.
_LESSER = ("graphical", "teaser", "summary", "toc", "short", "precis", "highlights", "key", "plain")
_NOT_PROSE = ("object-id", "fig", "table-wrap", "kwd-group", "label", "supplementary-material")
_AUTHORS = "article-meta/contrib-group/contrib[not(@contrib-type) or @contrib-type='author']"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """One record for each article. Its body, references and sub-articles are passed over."""
    for article, line in elements(stream, reading, ("article",)):
        if (front := article.find("front")) is None:
            reading.skip("the article has no front matter", line)
            continue
        fields = fields_of(front)
        found = {
            name: [text_of(each) for path in paths.split() for each in front.findall(path)]
            for name, paths in _PATHS.items()
        }
        if subtitle := text_of(front.find("article-meta/title-group/subtitle")):
            found["title"] = [f"{title}: {subtitle}" for title in found["title"]]
        translations = article.findall("sub-article[@article-type='translation']/front-stub")
        kinds = front.xpath("article-meta/related-article/@related-article-type")
        document = FieldTable(title="").to_document(
            {},
            **found,
            abstract=_abstracts([*front.findall("article-meta"), *translations]),
            authors=[_name(author) for author in front.xpath(_AUTHORS)],
            language=[article.get(_LANGUAGE, "")],
            publication_types=[article.get("article-type", "")],
            relations=[kind for kind in kinds if kind.endswith("-forward")],
        )
        yield from reading.unless_blank(document, line, fields)


def _abstracts(parents: list[Element]) -> list[str]:
    """Each abstract as markup, the main one first."""
    from lxml import etree

    found = [each for parent in parents for each in parent.xpath("abstract | trans-abstract")]
    found.sort(key=lambda each: any(word in each.get("abstract-type", "") for word in _LESSER))
    for abstract in found:
        etree.strip_elements(abstract, *_NOT_PROSE, with_tail=False)
        for repeat in abstract.xpath(".//alternatives[math]/tex-math"):
            repeat.text = ""
    return [etree.tostring(each, encoding="unicode", with_tail=False) for each in found]


def _name(author: Element) -> str:
    if (group := author.find("collab")) is not None:
        return (group.text or "").strip() or text_of(group)
    parts = (text_of(author.find(f".//{tag}")) for tag in ("surname", "given-names", "suffix"))
    return ", ".join(filter(None, parts)) or text_of(author.find(".//string-name"))


register("jats-xml", read_entries, opens=has_element("article-meta|journal-meta"))
