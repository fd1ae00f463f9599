"""Parses the values of a text table, a block of lines at a time.

Arrow parses clean blocks. A block that it rejects is read again cell by cell, which copes with
annotation rows, notes and grouped thousands, or names the cell that is wrong.
"""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tumordask.io.cells import MISSING, is_number
from tumordask.io.delimited import cells_of, is_blank, is_comment, numbered_rows, split
from tumordask.io.files import Lines
from tumordask.io.headings import describes_samples
from tumordask.io.limits import MAX_ANNOTATION_ROWS, check_size
from tumordask.io.matrix.columns import holds_text
from tumordask.io.matrix.grid import as_float32
from tumordask.io.matrix.layout import Layout, Row
from tumordask.io.notation import Notation, find_notation
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.wording import counted, quoted

_BLOCK_CHARACTERS = 2**21
_BLOCK_LINES = 200_000
_BLOCKS_AHEAD = 4


@dataclass(frozen=True)
class TextRow:
    cells: Row
    position: int  # the number of rows of values above it
    refusal: InputError  # for the case that it is no annotation after all


@dataclass(frozen=True)
class _Block:
    lines: list[str]
    offset: int  # the number of lines above it
    edges: list[str]
    values: Future[Array | None]


@dataclass
class Body:
    """What stands below the header."""

    layout: Layout
    notation: Notation
    others: dict[int, list[str]]  # the cells of each column that holds no values
    blocks: list[Array] = field(default_factory=list)
    text_rows: list[TextRow] = field(default_factory=list)
    n_rows: int = 0

    def add(self, values: Array) -> None:
        self.n_rows += len(values)
        check_size(self.n_rows, values.shape[1])
        self.blocks.append(values)

    def take_values(self) -> Array:
        """Join the blocks in column order, which is sample order when genes are rows."""
        values = np.empty((self.n_rows, len(self.layout.value_columns)), np.float32, order="F")
        end = self.n_rows
        while self.blocks:
            block = self.blocks.pop()
            values[end - len(block) : end] = block
            end -= len(block)
        return values


def read_body(lines: Lines, layout: Layout, decimal: str, named: tuple[str, ...]) -> Body:
    """Read to the end of the file. Rows that are `named` may mix text with numbers."""
    body = Body(layout, _notation(lines, layout, decimal), {c: [] for c in layout.other_columns})
    with ThreadPoolExecutor(2) as pool:
        for block in _parsed_ahead(lines, body, pool):
            if not _parse_clean(block, body):
                _parse_by_cell(block.lines, block.offset, body, named)
    return body


def _parsed_ahead(lines: Lines, body: Body, pool: ThreadPoolExecutor) -> Iterator[_Block]:
    """Arrow needs no interpreter, so it parses while the next lines are read and cut."""
    layout, ahead = body.layout, deque[_Block]()
    separator, headers = layout.separator, (layout.header_line, "\ufeff" + layout.header_line)
    for given in _blocks(lines):
        block = ["\n" if line in headers else line for line in given]  # line numbers still hold
        edges, middles = _cut(block, layout)
        # Arrow spends time on every column of every block, so it gets one value to a line.
        column = "\n".join([*middles, ""]).encode().replace(separator.encode(), b"\n")
        values = pool.submit(_parse_column, column, separator, body.notation.decimal)
        ahead.append(_Block(block, lines.number - len(block), edges, values))
        if len(ahead) > _BLOCKS_AHEAD:
            yield ahead.popleft()
    yield from ahead


def _blocks(lines: Lines) -> Iterator[list[str]]:
    """Keep the first and the last lines apart, so that what is odd there slows nothing else."""
    block = lines.take(20, 2**14)
    while block:
        if len(block) > 100 and not lines.peek():
            lines.put_back(block[-5:])
            del block[-5:]
        yield block
        block = lines.take(_BLOCK_LINES, _BLOCK_CHARACTERS)


def _notation(lines: Lines, layout: Layout, decimal: str) -> Notation:
    head = lines.take(200, 2**18)
    lines.put_back(head)
    rows = [row for line in head if len(row := cells_of(line, layout.separator)) == layout.width]
    columns = layout.value_columns[:: 1 + len(layout.value_columns) * len(rows) // 5000]
    return find_notation([row[c] for row in rows for c in columns], layout.separator, decimal)


def _parse_clean(block: _Block, body: Body) -> bool:
    layout, edges = body.layout, block.edges
    beside = list(split(edges, layout.separator))
    if len(beside) != len(edges) or {*map(len, beside)} != {len(body.others) + 1}:
        return False
    values = block.values.result()
    if values is None or len(values) != len(edges) * len(layout.value_columns):
        return False
    for at, (column, cells) in enumerate(body.others.items()):
        cells += (row[at + (column > layout.value_columns[0])] for row in beside)
    body.add(values.reshape(len(edges), -1))
    return True


def _cut(block: list[str], layout: Layout) -> tuple[list[str], list[str]]:
    """Part each line into its other cells, with a 0 for the values, and the values themselves.

    Nothing is returned unless the values stand side by side, and every line has them all.
    """
    separator, (first, last) = layout.separator, (layout.value_columns[0], layout.value_columns[-1])
    leading = re.compile(f'(?:(?:"[^"]*+")*+[^{separator}]*+[{separator}]){{{first}}}')
    edges, middles = [], []
    for line in filter("\n".__ne__, block):
        start = found.end() if (found := leading.match(line)) else 0
        end = len(line) - line.endswith("\n")
        for _ in range(last + 1, layout.width):
            end = line.rfind(separator, 0, end)
        middles.append(line[start:end])
        edges.append(f"{line[:start]}0{line[end:]}")
        if not middles[-1].count(separator) == last - first == len(layout.value_columns) - 1:
            return [], []
    return edges, middles


def _parse_column(text: bytes, separator: str, decimal: str) -> Array | None:
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=["value"]),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types={"value": pa.float32()}, null_values=MISSING, decimal_point=decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
    return np.asarray(table["value"].to_numpy())


def _parse_by_cell(block: list[str], offset: int, body: Body, named: tuple[str, ...]) -> None:
    layout = body.layout
    values, n_rows = np.empty((len(block), len(layout.value_columns))), 0
    for taken, row in numbered_rows(block, layout.separator):
        if _is_note(row, layout):
            continue
        row = _fitted(row, layout.width, offset + taken)
        cells = [row[column] for column in layout.value_columns]
        try:
            values[n_rows] = _numbers(cells, body.notation)
        except ValueError as error:
            name = layout.id_of(row)
            refusal = _refusal(str(error), cells, name, layout, offset + taken)
            annotates = name and (describes_samples(name, named) or holds_text(cells))
            if not annotates or len(body.text_rows) >= MAX_ANNOTATION_ROWS:
                raise refusal from None
            body.text_rows.append(TextRow(row, body.n_rows + n_rows, refusal))
        else:
            n_rows += 1
            for column, texts in body.others.items():
                texts.append(row[column])
    body.add(as_float32(values[:n_rows]))


def _is_note(row: Row, layout: Layout) -> bool:
    """Whether a line that is unlike the others is a comment, or a sentence below the table."""
    if len(row) == layout.width:
        return is_comment(row) and holds_text(row[1:])
    is_sentence = len(row[0].split()) > 2 or ": " in row[0]
    return is_comment(row) or (is_sentence and not any(map(is_number, row)))


def _fitted(row: Row, width: int, number: int) -> Row:
    if len(row) < width or not is_blank(row[width:]):
        raise InputError(
            f"line {number:,}, which starts with {quoted(row[0])}, has "
            f"{counted(len(row), 'cell')}, but the table has {width:,} columns."
        )
    return row[:width]


def _numbers(cells: Row, notation: Notation) -> list[float]:
    if notation.decimal == "." and "_" not in "".join(cells):  # Python would take 1_2 for 12
        with suppress(ValueError):
            return list(map(float, cells))
    return list(map(notation.number, cells))


def _refusal(cell: str, cells: Row, name: str, layout: Layout, number: int) -> InputError:
    column = layout.name_of(layout.value_columns[cells.index(cell)])
    cause = "is not a number"
    if is_number(cell):
        cause = "is not written like the other numbers; --decimal names the decimal mark"
    row = f", row {quoted(name)}" if name else ""
    return InputError(f"{quoted(cell)} (line {number:,}{row}, column {quoted(column)}) {cause}.")
