"""From index format 1 to format 2."""

from __future__ import annotations

from pico_allen.pipeline.traits import describe
from pico_allen.review.database import FORMAT_VERSION, REVIEW_TABLES
from pico_allen.review.holdings import Holdings
from pico_allen.review.intake import file_name_of
from pico_allen.review.store import Store


def migrate(store: Store) -> None:
    """
    Bring a format 1 index up to date, within the open transaction. No record is changed, merged
    or dropped, and each keeps its key. Those that look like one study are listed as unsure.
    """
    if store.version == FORMAT_VERSION:
        return
    execute = store.connection.execute
    execute("ALTER TABLE studies RENAME TO old_studies")
    for statement in REVIEW_TABLES.split(";"):
        execute(statement)
    execute("INSERT INTO studies SELECT id, year, token_checksum, 0 FROM old_studies")
    holdings = Holdings(store)
    # A study may have been known by an identifier that only an earlier copy of it had.
    for study, pmid, doi in execute("SELECT id, pmid, doi FROM old_studies ORDER BY id"):
        document = store.existing_document(study)
        file = holdings.file_id(file_name_of(document))
        holdings.adopt(study, document, describe(document, pmid or "", doi or ""), file)
    execute("DROP TABLE old_studies")
    store.rebuild_tokens()  # Format 1 has the words of headings such as "Results." in it.
    execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    store.version = FORMAT_VERSION
