"""Turns a spreadsheet into text, so that it takes the same path as any other table."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tumordask.io.cells import as_text
from tumordask.io.files import (
    Lines,
    format_suffix,
    needing_extra,
    open_bytes,
    open_text,
    parsed_as,
)
from tumordask.io.limits import MAX_SHEET_CELLS, check_expansion, check_limit
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import listed, quoted

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_ROW, _COLUMN = re.compile(rb'<c r="[A-Z]+(\d+)"'), re.compile(rb'<c r="([A-Z]+)\d')


@contextmanager
def open_lines(path: Path, sheet: str | None = None) -> Iterator[tuple[Lines, list[Notice]]]:
    """Open a text file, or a sheet of a workbook, and say which sheet that was."""
    if format_suffix(path) not in WORKBOOKS:
        with open_text(path) as text:
            yield Lines(text), []
        return
    with open_bytes(path) as stream:
        text, notices = _sheet_as_text(io.BytesIO(stream.read()), sheet)
        yield Lines(text), notices


def _sheet_as_text(stored: io.BytesIO, wanted: str | None) -> tuple[IO[str], list[Notice]]:
    with needing_extra("xlsx"):
        from python_calamine import CalamineWorkbook
    with parsed_as("a workbook; text must be named .tsv or .csv"):
        _check_extent(stored)
        stored.seek(0)
        book = CalamineWorkbook.from_filelike(stored)
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"it has no sheet {quoted(wanted)}, only {listed(book.sheet_names)}.")
        names = [wanted] if wanted else book.sheet_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda each: each.height * each.width)
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in sheet.to_python():
            writer.writerow(" ".join(as_text(cell).splitlines()) for cell in row)
    text.seek(0)
    if wanted or len(book.sheet_names) == 1:
        return text, []
    choice = (
        f"Of the sheets {listed(book.sheet_names)}, the largest was read: {quoted(sheet.name)}."
    )
    return text, [Notice(choice, warning=True)]


def _check_extent(stored: io.BytesIO) -> None:
    """Refuse a workbook that expands enormously: the parser allots every cell up to the last."""
    if not zipfile.is_zipfile(stored):
        return
    archive = zipfile.ZipFile(stored)
    check_expansion(len(stored.getbuffer()), sum(part.file_size for part in archive.infolist()))
    for name in filter(lambda name: "worksheets/" in name, archive.namelist()):
        xml = archive.read(name)
        height = max(map(int, set(_ROW.findall(xml))), default=0)
        width = max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
        check_limit("cells in a sheet", height * width, MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
