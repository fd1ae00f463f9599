"""Hashes of data and parameters, which decide whether earlier work may be reused."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse

_BLOCK_BYTES = 2**24


def digest(*values: Any) -> str:
    """Return the SHA-256 of the content of `values`. A path stands for what its file holds."""
    state = hashlib.sha256()
    for piece in _pieces(values):
        state.update(piece)
    return state.hexdigest()


def _pieces(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from _array_pieces(np.atleast_1d(value))
    elif isinstance(value, Path):
        yield _file_digest(value) if value.is_file() else repr(value).encode()
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield repr(value).encode()
    elif (parts := _parts(value)) is not None:
        yield f"{len(parts)}(".encode()
        for part in parts:
            yield from _pieces(part)
    else:
        yield f"{value.item() if isinstance(value, np.generic) else value!r},".encode()


def _parts(value: Any) -> list[Any] | None:
    """Return what a compound value is made of."""
    if is_dataclass(value):
        return [(each.name, getattr(value, each.name)) for each in fields(value)]
    if issparse(value):
        matrix = value.tocsr()
        return [matrix.shape, matrix.data, matrix.indices, matrix.indptr]
    if hasattr(value, "columns"):  # a DataFrame
        return [(name, [str(cell) for cell in column]) for name, column in value.items()]
    if isinstance(value, dict):
        return list(value.items())
    return list(value) if isinstance(value, list | tuple | np.ndarray) else None


def _array_pieces(array: np.ndarray) -> Iterator[Any]:
    """Yield the values in C order whatever their layout, without copying them all."""
    yield f"{array.dtype.str}{array.shape}".encode()
    rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
    for start in range(0, len(array), rows):
        yield np.ascontiguousarray(array[start : start + rows]).reshape(-1).view(np.uint8)


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
