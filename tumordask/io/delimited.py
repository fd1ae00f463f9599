"""Finds the separator of a text table, and splits its lines into cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator

from tumordask.io.cells import is_text

# On a tie the earlier wins: a table with semicolons has commas too, as its decimal marks.
_SEPARATORS = "\t;,| "


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ")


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
    # Names have spaces in them, so a space needs more evidence than the other marks.
    return len(even) / len(lines) * (1 + mostly_numbers) * (0.6 if separator == " " else 1)


def is_comment(row: list[str]) -> bool:
    """Whether a row starts with # or !. "#12" is an id."""
    return bool(row) and row[0][:1] in ("#", "!") and not row[0][1:2].isdigit()
