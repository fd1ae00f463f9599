"""Parquet tables."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tumordask.io.cells import as_text
from tumordask.io.files import PARQUET, open_bytes, parsed_as
from tumordask.io.limits import MAX_TABLE_CELLS, check_expansion, check_limit, check_size
from tumordask.io.matrix.columns import holds_text, sort_columns
from tumordask.io.matrix.grid import Grid, as_float32
from tumordask.io.notation import Notation
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.wording import quoted


def load_frame(path: Path) -> pd.DataFrame:
    """Read a small table whole."""
    with parsed_as("Parquet"):
        return _load(path, MAX_TABLE_CELLS).to_pandas()


def read_parquet(path: Path, named: tuple[str, ...]) -> Grid:
    with parsed_as("Parquet"):
        table = _load(path)
        if not len(table):
            raise InputError("it has a header, but no values below it.")
        table = _index_first(table)
        names = [name.strip() for name in table.column_names]
        numeric = [pa.types.is_floating(t) or pa.types.is_integer(t) for t in table.schema.types]
        # Only the columns near the edges can be ids, so the others need no look.
        edges = {*range(3), *range(len(names) - 20, len(names))}
        cells = [
            _texts(table[c][:50]) if c in edges or not numeric[c] else ["0"]
            for c in range(len(names))
        ]
        text = [
            not is_numeric and holds_text(c) for is_numeric, c in zip(numeric, cells, strict=True)
        ]
        text[0] |= not numeric[0]
        id_column, value_columns = sort_columns(names, cells, text, named)
        others = sorted(set(range(len(names))).difference(value_columns, [id_column]))
        return Grid(
            _values(table.select(value_columns)),
            None if id_column is None else _texts(table[id_column]),
            [table.field(column).name for column in value_columns],
            "" if id_column is None else names[id_column],
            {names[column]: _texts(table[column]) for column in others},
        )


def _load(path: Path, most_cells: int | None = None) -> pa.Table:
    with open_bytes(path) as stream, parsed_as("Parquet"):
        plain = path.suffix.lower() in PARQUET
        file = pyarrow.parquet.ParquetFile(path if plain else io.BytesIO(stream.read()))
        about, size = file.metadata, path.stat().st_size
        n_cells = about.num_rows * about.num_columns
        check_size(about.num_rows, about.num_columns)
        check_limit("cells", n_cells, most_cells or n_cells)
        groups = map(about.row_group, range(about.num_row_groups))
        check_expansion(size, max(n_cells, sum(group.total_byte_size for group in groups)))
        with file:
            return file.read()


def _index_first(table: pa.Table) -> pa.Table:
    """Put the index of pandas, which is stored last, where a text table has its ids."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for level in index[::-1]:
        if isinstance(level, str):
            column, heading = table[level], "" if level.startswith("__index_level_") else level
            table = table.drop_columns(level).add_column(0, heading, column.cast(pa.string()))
        elif level["name"] or level["start"]:  # evenly spaced ids are stored as just their range
            ids = range(level["start"], level["stop"], level["step"])
            if len(ids) == len(table):
                table = table.add_column(0, level["name"] or "", pa.array(map(str, ids)))
    return table


def _texts(column: pa.ChunkedArray) -> list[str]:
    return ["" if cell is None else as_text(cell) for cell in column.to_pylist()]


def _values(table: pa.Table) -> Array:
    values = np.empty(table.shape, np.float32, order="F")
    for at, column in enumerate(table.itercolumns()):
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            values[:, at] = as_float32(column.to_numpy())
            continue
        try:
            values[:, at] = as_float32(np.array(list(map(Notation().number, _texts(column)))))
        except ValueError as error:
            name = quoted(table.field(at).name)
            raise InputError(f"{quoted(error)} (column {name}) is not a number.") from None
    return values
