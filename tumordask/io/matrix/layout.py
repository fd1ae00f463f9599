"""Finds, from its first lines, where a text table keeps its header, ids and values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from tumordask.io.cells import is_number, is_text
from tumordask.io.delimited import find_separator, is_blank, is_comment, numbered_rows, usual_width
from tumordask.io.files import Lines
from tumordask.io.headings import common_shape, heads_ids, shape_of
from tumordask.io.limits import check_size
from tumordask.io.matrix.columns import (
    are_numbered_ids,
    are_whole_and_distinct,
    holds_text,
    sort_columns,
)
from tumordask.io.matrix.measures import is_measure
from tumordask.values.errors import InputError
from tumordask.values.wording import counted, quoted

Row = list[str]
_JUDGED_CELLS = 20_000  # about as many cells are looked at to tell text from numbers


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: Row | None
    id_column: int | None
    value_columns: list[int]
    above: list[Row] = field(default_factory=list)  # rows of annotations that were taken already
    header_line: str = ""  # as it is written, since joined files repeat it

    @property
    def other_columns(self) -> list[int]:
        return sorted(set(range(self.width)).difference(self.value_columns))

    def name_of(self, column: int) -> str:
        return (self.header and self.header[column].strip()) or f"column {column + 1}"

    def id_of(self, row: Row) -> str:
        return "" if self.id_column is None else row[self.id_column]


def find_layout(lines: Lines, named: Sequence[str] = (), samples: Sequence[str] = ()) -> Layout:
    """Take the lines up to the header. `named` are annotations, and `samples` are known ids."""
    head = _head(lines)
    separator = find_separator(head)
    rows = {taken - 1: row for taken, row in numbered_rows(head, separator)}
    if not rows:
        raise InputError("it is empty.")
    width = usual_width([row for row in rows.values() if not is_comment(row)])
    check_size(0, width)
    body = [row for row in rows.values() if len(row) == width and not is_comment(row)]
    if len(body) < 1 or width < 2:
        raise InputError("it is not a table: no tab, comma or semicolon separates its cells.")
    judged = (body[1:] or body)[-max(3, _JUDGED_CELLS // width) :]
    text = [holds_text(cells) for cells in zip(*judged, strict=True)]
    numeric = [c for c in range(width) if not text[c] and any(row[c].strip() for row in judged)]
    top = _top_rows(rows, width, numeric or list(range(width)), lines.number - len(head))
    start, header = _choose_header(top, numeric, judged, samples)
    below = [row for at, row in rows.items() if at >= start and len(row) == width]
    if not below:
        raise InputError("it has a header, but no values below it.")
    header_line = head[start - 1] if header else ""
    above = [row for at, row in top.items() if at < start - 1 and not is_comment(row)]
    if header and len(below) > 1 and _names_measures(header, rows.get(start, [])):
        header = [header[0], *map(" ".join, zip(header[1:], below.pop(0)[1:], strict=True))]
        start += 1
    lines.put_back(head[start:])
    names = header and [name.strip() for name in header]
    columns = list(zip(*(_mostly_numbers(below, numeric) or below), strict=True))
    id_column, value_columns = sort_columns(names, columns, text, named)
    return Layout(separator, width, header, id_column, value_columns, above, header_line)


def _names_measures(header: Row, row: Row) -> bool:
    """Whether a second header says what each of a sample's columns holds, as Firehose's does."""
    if len(row) != len(header) or 2 * len(set(header[1:])) > len(header):
        return False
    return sum(map(is_measure, set(row[1:]))) > 1


def _head(lines: Lines) -> list[str]:
    """Take the first lines. Of the comments above them only the last can be the header."""
    last_comment: list[str] = []
    for line in lines:
        if not is_comment([line]):
            lines.put_back([*last_comment, line])
            break
        last_comment = [line]
    head = lines.take(120, 2**19, least_lines=12)
    if head and head[0].lower().startswith(("<!doctype", "<html", "version https://git-lfs")):
        raise InputError("it is a web page or a Git LFS pointer, not the data. Download it again.")
    return head


def _is_textual(row: Row, numeric: list[int]) -> bool:
    cells = [row[column] for column in numeric[:: 1 + len(numeric) // 200]]
    return not numeric or sum(map(is_text, cells)) >= max(1, sum(map(is_number, cells)))


def _mostly_numbers(rows: list[Row], numeric: list[int]) -> list[Row]:
    return [row for row in rows if not _is_textual(row, numeric[-10:])]


def _top_rows(rows: dict[int, Row], width: int, numeric: list[int], offset: int) -> dict[int, Row]:
    """Return the full rows down to the first row of numbers. What is less full is a title."""
    top: dict[int, Row] = {}
    title: tuple[int, Row] | None = None
    last_is_empty = not any(row[-1].strip() for row in rows.values() if len(row) == width)
    header_at = _header_below_numbers(rows, width, numeric)
    for at, given in rows.items():
        row = _aligned(given, width, last_is_empty)
        n_filled = sum(bool(cell.strip()) for cell in given)
        if row and (n_filled > 1 or not given[0].strip()) and n_filled >= 0.6 * len(numeric):
            top[at] = row
            if not (_is_textual(row, numeric) or is_comment(row) or at < header_at):
                break
        elif not top and not is_comment(given) and n_filled > 2:
            title = at, given
        elif top and not all(map(is_comment, top.values())):
            break
    if title and not any(_is_textual(row, numeric) for row in top.values()):
        raise InputError(
            f"line {offset + title[0] + 1} has {counted(sum(map(bool, title[1])), 'filled cell')}, "
            f"but the lines below it have {width:,}. A header must name every column."
        )
    if not top:
        raise InputError("it has neither a header nor a row that is filled with values.")
    return top


def _header_below_numbers(rows: dict[int, Row], width: int, numeric: list[int]) -> int:
    """Find a header that has numbered batches or classes above it. Return its line, or 0."""
    for at, row in islice(rows.items(), 10):
        if len(row) == width and heads_ids(row[0]) and _is_textual(row, numeric):
            return at
        if len(set(row[1:])) > max(2, len(row) // 2):
            break
    return 0


def _aligned(row: Row, width: int, last_is_empty: bool) -> Row | None:
    """Fit a possible header to the columns below it."""
    if len(row) >= width:
        return row[:width] if is_blank(row[width:]) else None
    if len(row) < width - 1:
        return None
    if len(row[0].strip()) > 1 and heads_ids(row[0]):
        return [*row, ""] if last_is_empty else None  # the other lines end with a separator
    if last_is_empty and row[-1].strip() and shape_of(row[0]) != common_shape(row[1:]):
        return None if row[0].strip() else [*row, ""]
    return ["", *row]  # R's write.table leaves out the cell above the row names


def _choose_header(
    top: dict[int, Row], numeric: list[int], judged: list[Row], samples: Sequence[str]
) -> tuple[int, Row | None]:
    """Return the line at which the body starts, and the header if there is one."""

    def rank(at: int) -> tuple[bool, ...]:
        corner, names = top[at][0], [top[at][column] for column in numeric]
        repeats = 2 * len(set(names)) <= len(names)
        return repeats, not (corner and heads_ids(corner)), is_comment(top[at])

    if textual := [at for at, row in top.items() if _is_textual(row, numeric)]:
        best = min(textual, key=rank)  # a row of classes may stand above the row of ids
        return best + 1, top[best]
    at, row = next(iter(top.items()))
    return (at + 1, row) if _is_numbered_header(row, numeric, judged, samples) else (at, None)


def _is_numbered_header(
    row: Row, numeric: list[int], judged: list[Row], samples: Sequence[str]
) -> bool:
    """Whether a first row that is mostly numbers holds ids."""
    corner, cells = row[0], [row[column] for column in numeric if column > 0]
    words = list(filter(is_text, cells))
    values = [each[column] for each in judged for column in numeric[-20:]]
    if heads_ids(corner) or len(words) > 1 or are_numbered_ids(cells, values):
        return True
    if len(cells) > 2 and are_whole_and_distinct(cells) and is_text(corner):
        unlike_ids = common_shape([each[0] for each in judged]) not in (None, shape_of(corner))
        if unlike_ids or 2 * len(set(cells) & set(samples)) > len(cells):
            return True
    if words:
        raise InputError(
            f"its first row has {quoted(words[0])} among numbers. "
            "If that row is the header, write gene or sample in its first cell."
        )
    return False
