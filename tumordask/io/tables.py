"""Small tables: labels, pairs, annotations and manifests in, and every CSV file out."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, takewhile
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd

from tumordask.io.cells import as_text, escaped, folded, unescaped
from tumordask.io.delimited import find_separator, is_blank, is_comment, split, usual_width
from tumordask.io.files import PARQUET, Lines, format_suffix, reading
from tumordask.io.limits import MAX_TABLE_CELLS, check_limit
from tumordask.io.workbook import open_lines
from tumordask.values.errors import InputError
from tumordask.values.wording import quoted

Rows = dict[int, list[str]]  # the cells of each row, by the number of its line
_HEADINGS = {"sample", "sampleid", "samplea", "label", "relation", "expression"}
_NUMBERING = re.compile(r"column1|x|unnamed0|index|row|n[or]?|pair(?:id|no|number)?|")


def read_table(path: str | PathLike[str], *, header: bool = True) -> pd.DataFrame:
    """Read a small table as text, however it was saved.

    Titles, comments, empty rows and empty columns are left out, cells are stripped, and the
    spreadsheet escape of `write_table` is undone.

    Parameters
    ----------
    path : path
        Delimited text, which may be compressed; a workbook; or Parquet.
    header : bool
        Whether the first row names the columns. If not, they are numbered from 0.

    Returns
    -------
    DataFrame of str
        Empty cells are "". The index holds each row's line in the file.
    """
    path = Path(path)
    with reading(path):
        rows = _squared(_without_titles(_without_comments(_rows_of(path))))
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    table = table.loc[:, (table != "").any()]
    table.columns = range(table.shape[1])
    return with_header(table) if header else table


def write_table(frame: pd.DataFrame, target: str | PathLike[str] | IO[str]) -> None:
    """Write CSV without the index. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.rename(columns=_escape)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = [_escape(cell) for cell in frame.iloc[:, position]]
            safe.isetitem(position, pd.Series(cells, index=frame.index, dtype=object))
    safe.to_csv(target, index=False, lineterminator="\n")


def with_header(table: pd.DataFrame) -> pd.DataFrame:
    """Make the first row the names of the columns."""
    return table.iloc[1:].set_axis(distinct_names(table.iloc[0]), axis=1)


def without_header(table: pd.DataFrame) -> pd.DataFrame:
    """Name the columns by their place."""
    return table.set_axis(distinct_names([""] * table.shape[1]), axis=1)


def is_numbering(column: pd.Series) -> bool:
    """Whether a column only numbers the rows, as R, pandas and people do before the ids."""
    is_named_so = _NUMBERING.fullmatch(folded(column.name)) is not None
    return is_named_so and column.is_unique and all(map(str.isdecimal, column))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Name the unnamed columns by their place, and number the repeated ones."""
    seen: Counter[str] = Counter()
    distinct = []
    for place, given in enumerate(names, 1):
        name = stem = given.strip() or f"column {place}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        distinct.append(name)
    return distinct


def _escape(cell: object) -> object:
    return escaped(cell) if isinstance(cell, str) else cell


def _rows_of(path: Path) -> Rows:
    if format_suffix(path) in PARQUET:
        from tumordask.io.formats.parquet import load_frame

        frame = load_frame(path)
        is_unset = frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame)))
        frame = frame if is_unset else frame.reset_index()
        cells = [frame.columns, *frame.astype(object).where(frame.notna(), "").to_numpy()]
        return {line: list(map(as_text, row)) for line, row in enumerate(cells, 1)}
    with open_lines(path) as (lines, _):
        return _rows_in(lines)


def _rows_in(lines: Lines) -> Rows:
    head = lines.take(100, 2**20)
    lines.put_back(head)
    rows: Rows = {}
    n_cells = 0
    for row in split(lines, find_separator(head)):
        n_cells += len(row) + 5  # a row costs as much memory as several cells
        check_limit("cells", n_cells, MAX_TABLE_CELLS)
        if not is_blank(row):
            rows[lines.number] = [unescaped(cell.strip()) for cell in row]
    return rows


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _without_comments(rows: Rows) -> Rows:
    rows = {line: row for line, row in rows.items() if not re.match(r"#+\s", row[0])}
    # One marked row is a header, as in "#sample,label"; cBioPortal's four describe the columns.
    marked = list(takewhile(lambda line: rows[line][0].startswith("#"), rows))
    if 1 < len(marked) < len(rows) and is_comment(rows[marked[0]]):
        rows = {line: row for line, row in rows.items() if line > marked[-1]}
    if not rows:
        raise InputError("it is empty.")
    return rows


def _without_titles(rows: Rows) -> Rows:
    """Drop what stands above the first row that is filled like the others."""
    first = dict(islice(rows.items(), 100))
    width, fullest = usual_width(list(first.values())), max(map(_filled, first.values()))
    needed = min(fullest, width // 2 + 1)
    full = [line for line, row in first.items() if _filled(row) >= needed]
    headed = (line for line in full[:4] if _HEADINGS.intersection(map(folded, first[line])))
    start = next(headed, full[0])  # a title may have as many commas as a row
    if width == 2 and _is_corner_header(rows.get(start - 1, [])):
        start -= 1
    return {line: row for line, row in rows.items() if line >= start}


def _is_corner_header(row: list[str]) -> bool:
    """Whether this is the header of one column with row names, as pandas and R write it."""
    return len(row) == 2 and not row[0]


def _squared(rows: Rows) -> Rows:
    """Give every row as many cells as the first."""
    (top, names), *body = rows.items()
    if body and all(len(row) == len(names) + 1 for _, row in body) and any(r[-1] for _, r in body):
        names = rows[top] = ["", *names]  # R leaves out the cell above its row names
    width = len(names)
    for line, row in body:
        if any(row[width:]):
            raise InputError(
                f"line {line} has {len(row)} cells, but line {top} has {width}. "
                f"Is a separator part of {quoted(row[width - 1])}? Then put that cell in quotes."
            )
    return {line: (row + [""] * width)[:width] for line, row in rows.items()}
