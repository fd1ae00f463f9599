"""The consensus matrix, read lazily from zarr chunks or computed from its factor."""

from typing import Any

import numpy as np
import zarr
from scipy.sparse import issparse

from tumordask.values.arrays import Array, Matrix
from tumordask.values.errors import InputError

# Above this share of stored entries, BLAS on zeros beats a sparse product.
_DENSE_SHARE = 0.02
_BLOCK_ENTRIES = 2**24


def product(factor: Any, rows: slice | Array, columns: slice | Array) -> Array:
    """Return that block of F @ F.T, dense and in float32."""
    diagonal = isinstance(rows, slice) and isinstance(columns, slice) and rows == columns
    parts = [factor[rows]] if diagonal else [factor[rows], factor[columns]]
    if issparse(factor) and all(map(_worth_densifying, parts)):
        parts = [part.toarray() for part in parts]
    block = parts[0] @ parts[-1].T  # of one array with itself: half the work, and symmetric
    return np.asarray(block.toarray() if issparse(block) else block, np.float32)


def _worth_densifying(part: Any) -> bool:
    entries = part.shape[0] * part.shape[1]
    return bool(entries <= _BLOCK_ENTRIES and part.nnz >= _DENSE_SHARE * entries)


class _LazyMatrix:
    """An (n, n) float32 matrix that is indexed as a NumPy array is."""

    dtype = np.dtype(np.float32)
    ndim = 2
    shape: tuple[int, ...]

    def _block(self, rows: slice | Array, columns: slice | Array) -> Array:
        raise NotImplementedError

    def __getitem__(self, selection: Any) -> Any:
        parts = selection if isinstance(selection, tuple) else (selection,)
        parts = tuple(slice(None) if part is Ellipsis else part for part in parts)
        rows, columns = (*parts, slice(None))[:2] if len(parts) == 1 else parts
        (rows, row_picks), (columns, column_picks) = self._split(rows), self._split(columns)
        return self._block(rows, columns)[row_picks, column_picks]

    def _split(self, part: Any) -> tuple[slice | Array, Any]:
        """Return the ascending positions to fetch, and the index that makes `part` of them."""
        if isinstance(part, slice) and (part.step or 1) > 0:
            return part, slice(None)
        wanted = np.arange(self.shape[0])[part]
        positions, picks = np.unique(wanted, return_inverse=True)
        return positions, slice(None, None, -1) if isinstance(part, slice) else picks

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<consensus matrix of {len(self):,} samples: slice it, or use numpy.asarray>"


class TiledConsensus(_LazyMatrix):
    """The matrix as a zarr array, one tile a chunk."""

    def __init__(self, tiles: zarr.Array[Any]) -> None:
        self.tiles, self.shape = tiles, tiles.shape

    @classmethod
    def empty(cls, n: int, side: int) -> TiledConsensus:
        """Return a matrix in memory that has no tiles yet."""
        tiles = zarr.create_array(
            {},
            shape=(n, n),
            chunks=(side, side),
            dtype="float32",
            fill_value=np.nan,  # so that a missing tile cannot pass for zeros
            compressors=None,
            zarr_format=3,
            config={"write_empty_chunks": True},
        )
        return cls(tiles)

    def put(self, rows: slice, columns: slice, tile: Array) -> None:
        """Store a tile and its mirror image."""
        self.tiles[rows, columns] = tile
        if rows != columns:
            self.tiles[columns, rows] = tile.T

    def _block(self, rows: slice | Array, columns: slice | Array) -> Array:
        try:
            block = np.asarray(self.tiles.oindex[rows, columns])
        except RuntimeError as error:  # zstd's checksum
            raise InputError(f"A tile of the stored consensus is damaged ({error}).") from error
        if np.isnan(block).any():
            raise InputError("A tile of the stored consensus is missing.")
        return block


class FactoredConsensus(_LazyMatrix):
    """The matrix as F, whose size is linear in the samples."""

    def __init__(self, factor: Matrix) -> None:
        self.factor, self.shape = factor, (factor.shape[0],) * 2

    def _block(self, rows: slice | Array, columns: slice | Array) -> Array:
        return product(self.factor, rows, columns)
