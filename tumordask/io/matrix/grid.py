"""A table of numbers as its file lays it out, before it is known which way round it is."""

from dataclasses import dataclass, field, replace

import numpy as np

from tumordask.values.arrays import Array
from tumordask.values.notice import Notice

Notes = dict[str, list[str]]  # text that runs along one side of the values, by its name


def as_float32(values: Array) -> Array:
    with np.errstate(over="ignore"):  # what overflows is infinite, and is refused as that
        return values.astype(np.float32, copy=False)


def has_fractions(values: Array) -> bool:
    """Whether any value is not whole. Missing and infinite ones do not count."""
    return bool((np.floor(values) < values).any())


@dataclass(frozen=True, eq=False)
class Grid:
    values: Array  # (rows, columns) float32
    rows: list[str] | None  # None where the file has no ids
    columns: list[str] | None
    corner: str = ""  # the heading of the ids of the rows
    row_notes: Notes = field(default_factory=dict)  # one cell for each row
    column_notes: Notes = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    gene_format: str | None = None  # the name of the format, if genes are always its rows

    def transposed(self) -> Grid:
        return replace(
            self,
            values=self.values.T,
            rows=self.columns,
            columns=self.rows,
            row_notes=self.column_notes,
            column_notes=self.row_notes,
        )

    def without_rows(self, dropped: list[int]) -> Grid:
        if not dropped:
            return self
        kept = sorted(set(range(len(self.values))).difference(dropped))
        return replace(
            self,
            values=self.values[kept],
            rows=self.rows and [self.rows[row] for row in kept],
            row_notes={
                name: [cells[row] for row in kept] for name, cells in self.row_notes.items()
            },
        )

    def noting(self, text: str, warning: bool = False) -> Grid:
        return replace(self, notices=(*self.notices, Notice(text, warning)))
