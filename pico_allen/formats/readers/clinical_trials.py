"""ClinicalTrials.gov's JSON, read as the columns of its CSV would be."""

from __future__ import annotations

import re

from pico_allen.formats.readers.shared.citations import join_abstract
from pico_allen.formats.readers.shared.field_table import texts
from pico_allen.formats.readers.shared.json_records import register_source
from pico_allen.formats.readers.shared.trials import trial_document
from pico_allen.record.contract import Json
from pico_allen.record.document import Document

_PATHS = {
    "nctnumber": "identificationModule/nctId",
    "brieftitle": "identificationModule/briefTitle",
    "officialtitle": "identificationModule/officialTitle",
    "firstposted": "statusModule/studyFirstPostDateStruct/date",
    "startdate": "statusModule/startDateStruct/date",
    "conditions": "conditionsModule/conditions",
    "keywords": "conditionsModule/keywords",
    "studytype": "designModule/studyType",
    "studydesign": "designModule/designInfo/allocation",
    "enrollment": "designModule/enrollmentInfo/count",
    "interventions": "armsInterventionsModule/interventions/name",
    "primaryoutcome": "outcomesModule/primaryOutcomes/measure",
}
_SUMMARY = "descriptionModule/briefSummary descriptionModule/detailedDescription"


def _to_entry(study: Json) -> tuple[Document, Json]:
    protocol = study["protocolSection"]

    def cells(names: str) -> list[str]:
        found = ("|".join(texts(protocol, _PATHS.get(name, ""))) for name in names.split())
        return list(filter(None, found))

    # Summaries are in Markdown, where "<" and "[" are escaped.
    summary = [re.sub(r"\\([<>\[\]*_^~&#.+-])", r"\1", text) for text in texts(protocol, _SUMMARY)]
    links = [f"https://clinicaltrials.gov/study/{number}" for number in cells("nctnumber")]
    return trial_document(cells, join_abstract(summary[:1])), study | {"url": " ".join(links)}


register_source("clinicaltrials-json", lambda study: "protocolSection" in study, _to_entry)
