"""EBSCOhost's XML, as from CINAHL and PsycINFO."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared.citations import is_medline, join_abstract
from pico_allen.formats.readers.shared.field_table import FieldTable, texts, values
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.xml_records import elements, fields_of, has_element
from pico_allen.streams import TextStream

# The paths start at header/controlInfo.
FIELDS = FieldTable(
    title="artinfo/tig/atl bkinfo/btl",
    pmid="artinfo/ui[@type=pmid]",
    doi="artinfo/ui[@type=doi]",
    authors="artinfo/aug/au bkinfo/aug/au",
    year="pubinfo/dt/@year pubinfo/dt",
    journal="jinfo/jtl bkinfo/btl",
    keywords="artinfo/su artinfo/sug/subj artinfo/keyword",
    language="language",
    volume="pubinfo/vid",
    issue="pubinfo/iid",
    pages="artinfo/pages artinfo/ppf",
    publication_types="artinfo/pubtype artinfo/doctype",
)


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The records of a file, without the full text that some have."""
    for element, line in elements(stream, reading, ("rec",)):
        for body in element.findall("abody"):
            element.remove(body)
        fields = fields_of(element)
        info: object = next(iter(values(fields, "header/controlInfo")), {})
        number = texts(fields, "header/@uiTerm")
        in_medline = is_medline(*texts(fields, "header/@shortDbName header/@longDbName"))
        # A structured abstract has an element for each section, and so has a translation.
        parts = [re.sub("^Abstract: ", "", part) for part in texts(info, "artinfo/ab")]
        document = FIELDS.to_document(
            info,
            abstract=[join_abstract(parts)],
            identifier=number,
            pmid=number if in_medline else (),
            last_page=_last_page(*texts(info, "artinfo/ppf artinfo/ppct")),
        )
        yield from reading.unless_blank(document, line, fields)


def _last_page(*first_and_count: str) -> list[str]:
    if not re.fullmatch("[0-9]{1,6} [1-9][0-9]{0,3}", " ".join(first_and_count)):
        return []
    return [str(sum(map(int, first_and_count)) - 1)]


register("ebsco-xml", read_entries, opens=has_element("controlInfo"))
