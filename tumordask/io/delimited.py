"""Finds the separator of a text table, and splits its lines into cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tumordask.io.cells import is_text
from tumordask.values.errors import InputError
from tumordask.values.wording import quoted

# On a tie the earlier wins: a table with semicolons has commas too, as its decimal marks.
_SEPARATORS = "\t;,| "


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ")


def numbered_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, after the number of lines taken up to its end."""
    reader: Any = split(lines, separator)
    for row in reader:
        if any(_swallows_rows(cell, separator) for cell in row[:10]):
            raise InputError(f"a quotation mark is not closed, in the row of {quoted(row[0])}.")
        if not is_blank(row):
            yield reader.line_num, row


def _swallows_rows(cell: str, separator: str) -> bool:
    """Whether a quoted cell runs over a line break that follows a value."""
    first_line, line_break, _ = cell.partition("\n")
    return (
        bool(line_break)
        and separator in first_line
        and not is_text(first_line.split(separator)[-1])
    )


def cells_of(line: str, separator: str) -> list[str]:
    return next(split([line], separator), [])


def is_blank(row: list[str]) -> bool:
    return not any(cell.strip() for cell in row)


def usual_width(rows: list[list[str]]) -> int:
    """Return the commonest number of cells in a row; on a tie, that of the later rows."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    return max(widths, key=widths.__getitem__, default=1)


def find_separator(lines: list[str]) -> str:
    """Return the separator that cuts the first lines of a file most evenly."""
    filled = [line for line in lines if line.strip()]
    sample = [line for line in filled if not line.startswith("#")][-20:] or filled
    scores = {mark: _evenness(sample, mark) for mark in _SEPARATORS}
    return max(scores, key=scores.__getitem__)


def _evenness(lines: list[str], separator: str) -> float:
    if not any(separator in line for line in lines):
        return 0.0
    try:
        rows = list(split(lines, separator))
    except csv.Error:  # one enormous cell, so this is not the separator
        return 0.0
    width = usual_width(rows)
    even = [row for row in rows if len(row) == width > 1]
    cells = [cell for row in even for cell in row[-20:]]
    mostly_numbers = 2 * sum(map(is_text, cells)) < len(cells)
    score = len(even) / len(lines) * (1 + mostly_numbers)
    # Names have spaces in them, so a space needs more evidence than the other marks.
    return score if separator != " " else 0.6 * score * (2 * len(even) > len(lines))


def is_comment(row: list[str]) -> bool:
    """Whether a row starts with # or !. "#12" is an id."""
    return bool(row) and row[0][:1] in ("#", "!") and not row[0][1:2].isdigit()
