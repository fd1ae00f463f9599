"""Dense float32 blocks of rows, so that sparse and dense input take the same arithmetic."""

from collections.abc import Iterator

import numpy as np

from tumordask.values.arrays import Array, Matrix

_BLOCK_VALUES = 2**17  # a block and its temporaries stay in the processor's cache
_CONVERTED_AT_ONCE = 2**24  # a copy of this size is quicker than converting on every pass


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Split the rows into blocks of a bounded number of values."""
    step = max(8, _BLOCK_VALUES // max(width, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


class GeneBlocks:
    """Reads a matrix as `width` genes, where column j measures gene `targets[j]`, or none if -1.

    The columns of one gene are averaged, and a gene without a column is missing.
    """

    def __init__(self, values: Matrix, targets: Array, width: int) -> None:
        if isinstance(values, np.ndarray) and values.size <= _CONVERTED_AT_ONCE:
            with np.errstate(over="ignore"):
                values = np.ascontiguousarray(values, np.float32)
        self.values, self.width = values, width
        self.unchanged = np.array_equal(targets, np.arange(width))
        if self.unchanged:
            return
        used = np.flatnonzero(targets >= 0)
        copies = np.bincount(targets[used], minlength=width)
        self._columns = np.zeros(width, np.intp)
        self._columns[targets[used]] = used
        self._absent, self._repeated = np.flatnonzero(copies == 0), np.flatnonzero(copies > 1)
        shared = used[copies[targets[used]] > 1]
        self._copies = shared[np.argsort(targets[shared], kind="stable")]
        self._starts = np.cumsum(copies[self._repeated]) - copies[self._repeated]

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def over(self, rows: Array) -> Iterator[tuple[slice, Array]]:
        """Yield each part of the ascending `rows` with its block, which must not be written to."""
        for part in row_blocks(len(rows), max(self.width, self.values.shape[1])):
            yield part, self._read(rows[part])

    def _read(self, rows: Array) -> Array:
        adjacent = rows[-1] - rows[0] == len(rows) - 1
        block = self.values[slice(rows[0], rows[-1] + 1) if adjacent else rows]
        with np.errstate(over="ignore", invalid="ignore"):  # callers refuse infinite values
            if not isinstance(block, np.ndarray):
                block = block.astype(np.float32).toarray()
            block = np.ascontiguousarray(block, np.float32)
            return block if self.unchanged else self._by_gene(block)

    def _by_gene(self, block: Array) -> Array:
        genes = block.take(self._columns, axis=1)
        genes[:, self._absent] = np.nan
        if len(self._repeated):
            copies = block.take(self._copies, axis=1)
            seen = ~np.isnan(copies)
            sums = np.add.reduceat(np.where(seen, copies, 0), self._starts, axis=1)
            genes[:, self._repeated] = sums / np.add.reduceat(seen, self._starts, 1, np.float32)
        return genes
