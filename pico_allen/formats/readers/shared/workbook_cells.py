"""
A program that takes a workbook on standard input, and prints each sheet's name and rows as JSON.

It runs apart because the library lays a whole sheet out in memory, and aborts if it cannot.
"""

from __future__ import annotations

import datetime
import io
import json
import re
import sys
import zipfile

_EXCEL_RUN = re.compile(
    rb"""(<vertAlign val=["']superscript["']\s*/>(?:<[^<>]*/>){0,9}</rPr><t[^<>]*>)([^<]*)"""
)
_RAISED_STYLE = re.compile(
    rb'<style:style style:name="([\w.-]+)"[^<>]*><style:text-properties[^<>]*'
    rb'text-position="(?:super|[1-9])'
)
_SPAN = re.compile(rb'(<text:span text:style-name="([\w.-]+)">)([^<]*)(?=</text:span>)')
_SUP = b"&lt;sup&gt;%s&lt;/sup&gt;"


def with_superscripts(data: bytes) -> bytes:
    """The workbook with its raised text in `<sup>` tags, since the library drops all formatting."""
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if name.endswith(".xml")]
        changed = {name: part for name in names if (part := _marked(archive.read(name)))}
        if not changed:
            return data
        with zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, changed.get(name) or archive.read(name))
    return output.getvalue()


def _marked(part: bytes) -> bytes | None:
    if raised := set(_RAISED_STYLE.findall(part)):
        return _SPAN.sub(lambda s: s[1] + _SUP % s[3] if s[2] in raised else s[0], part)
    marked, count = _EXCEL_RUN.subn(lambda run: run[1] + _SUP % run[2], part)
    return marked if count else None


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).replace("_x000D_", "").replace("\r\n", "\n")


def main() -> None:
    """Print a line with each visible sheet's name, and then a line for each row that is filled."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = with_superscripts(sys.stdin.buffer.read())
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for each in workbook.sheets_metadata:
        if each.typ != SheetTypeEnum.WorkSheet or each.visible != SheetVisibleEnum.Visible:
            continue
        print(json.dumps(each.name))
        rows = workbook.get_sheet_by_name(each.name).to_python(skip_empty_area=False)
        for number, row in enumerate(rows, 1):
            if row.count("") < len(row):
                print(json.dumps([number, list(map(_text, row))]))


if __name__ == "__main__":
    main()
