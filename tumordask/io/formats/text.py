"""Expression tables in delimited text: CSV, TSV, and the many tools that write their like."""

from dataclasses import replace

import numpy as np

from tumordask.io.cells import is_number
from tumordask.io.delimited import is_blank, is_comment
from tumordask.io.files import Lines
from tumordask.io.headings import common_shape, describes_samples, heads_ids, is_summary, shape_of
from tumordask.io.matrix.body import Body, read_body
from tumordask.io.matrix.grid import Grid, has_fractions
from tumordask.io.matrix.layout import Layout, find_layout
from tumordask.io.tables import distinct_names
from tumordask.values.errors import InputError
from tumordask.values.reading import Reading
from tumordask.values.wording import quoted

_NO_HEADER = (
    "The table seems to have no header, so its first row was read as values. "
    "If that row holds ids, write gene or sample in its first cell."
)
_NO_IDS = "The table seems to have no column of ids. If it has one, write gene or sample above it."
_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]


def read_text(lines: Lines, reading: Reading, samples: list[str]) -> Grid:
    """Read a table whose layout has to be found. `samples` are ids that other files mention."""
    layout = find_layout(lines, reading.named_annotations, samples)
    grid = read_grid(lines, layout, reading)
    if layout.header is None:
        return grid.noting(_NO_HEADER, warning=True)
    if grid.rows is None:
        return grid.noting(_NO_IDS, warning=True)
    if not heads_ids(grid.corner) and all(map(is_number, grid.rows[:3])):
        return grid.noting(f"The numbers under {quoted(grid.corner)} were read as ids.", True)
    if layout.header[:6] == _FEATURE_COUNTS:
        return replace(grid, gene_format="featureCounts")
    return grid


def read_grid(lines: Lines, layout: Layout, reading: Reading) -> Grid:
    """Read the rest of a table whose header has been taken."""
    body = read_body(lines, layout, reading.decimal, reading.named_annotations)
    ids = None if layout.id_column is None else body.others.pop(layout.id_column)
    _check_text_rows(body, ids or [], reading.named_annotations)
    beside = _columns_beside(body)
    _check_same_order(layout, ids or [], beside)
    above = layout.above + [row.cells for row in body.text_rows]
    header = layout.header
    grid = Grid(
        body.take_values(),
        ids,
        header and [header[column] for column in layout.value_columns],
        layout.id_of(header) if header else "",
        dict(zip(distinct_names(map(layout.name_of, beside)), beside.values(), strict=True)),
        {
            name: [row[column] for column in layout.value_columns]
            for name, row in zip(distinct_names(map(layout.id_of, above)), above, strict=True)
        },
    )
    grid = grid.without_rows(_rows_without_content(grid))
    if not len(grid.values):
        raise InputError("it has a header, but no values below it.")
    if grid.corner.strip() and grid.corner in (grid.rows or []):
        raise InputError(
            f"a second header starts with {quoted(grid.corner)}, and differs from the first. "
            "Tables that stand one below the other must have the same columns in the same order."
        )
    return grid.noting("Numbers have decimal commas.") if _has_commas(body, grid) else grid


def _has_commas(body: Body, grid: Grid) -> bool:
    return body.notation.decimal == "," and has_fractions(grid.values[:200])


def _check_text_rows(body: Body, ids: list[str], named: tuple[str, ...]) -> None:
    """Annotations stand above or below the values. Text amid them is an error."""
    if not body.text_rows:
        return
    data = [at for at, n in enumerate(ids) if not (describes_samples(n, named) or is_summary(n))]
    shape = common_shape(ids)
    for row in body.text_rows:
        name = body.layout.id_of(row.cells)
        amid = not data or data[0] < row.position <= data[-1]
        if (amid or shape_of(name) == shape) and not describes_samples(name, named):
            raise row.refusal


def _columns_beside(body: Body) -> dict[int, list[str]]:
    """Return the columns that are neither ids nor values, without the empty ones."""
    layout = body.layout
    beside = {column: cells for column, cells in body.others.items() if not is_blank(cells)}
    for column, cells in beside.items():
        unnamed = not (layout.header and layout.header[column].strip())
        number = next(filter(is_number, cells), None) if unnamed else None
        if number and column > layout.value_columns[0] and not any(cells[:3]):
            raise InputError(
                f"column {column + 1} has no name and starts empty, but holds {quoted(number)}."
            )
    return beside


def _check_same_order(layout: Layout, ids: list[str], beside: dict[int, list[str]]) -> None:
    """Tables that were pasted side by side repeat their column of ids, and it must agree."""
    heading = layout.id_of(layout.header).strip() if layout.header else ""
    for column, cells in beside.items():
        is_amid = layout.value_columns[0] < column < layout.value_columns[-1]
        if not is_amid or layout.name_of(column) != heading:
            continue
        for first, other in zip(ids, cells, strict=True):
            if first.strip() != other.strip():
                raise InputError(
                    f"column {column + 1} has {quoted(other)} in the row of {quoted(first)}. "
                    "Tables that stand side by side must list their ids in the same order."
                )


def _rows_without_content(grid: Grid) -> list[int]:
    """Find the empty rows, comments and footnotes that a spreadsheet has padded to full width."""
    starts_empty = np.flatnonzero(np.isnan(grid.values[:, 0]))
    empty = [int(row) for row in starts_empty if np.isnan(grid.values[row]).all()]
    if not grid.rows:
        return empty
    names, last = grid.rows, len(grid.rows) - len(empty)
    spaced = " " in names[0].strip()
    return [
        row
        for at, row in enumerate(empty)
        if heads_ids(names[row])  # none at all, or the line that pandas gives the index's name
        or is_comment([names[row]])
        or (row == last + at and " " in names[row].strip() and not spaced)
    ]
