"""The zarr arrays of a run store."""

import zlib
from contextlib import suppress
from typing import Any

import numpy as np
import zarr
from zarr.codecs import ZstdCodec

from tumordask.io.consensus import TiledConsensus
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError

_CHUNK_BYTES = 2**24
_CHUNKS_AT_ONCE = 4


class ArrayWriter:
    """Saves arrays in a group, each once however often it is offered."""

    def __init__(self, group: zarr.Group) -> None:
        self._group = group
        self._saved: dict[int, tuple[Any, dict[str, Any]]] = {}

    def __call__(self, name: str, value: Array | TiledConsensus) -> dict[str, Any]:
        if id(value) not in self._saved:  # `value` is kept, so that its id is not used again
            self._saved[id(value)] = value, self._save(name, value)
        return self._saved[id(value)][1]

    def _save(self, name: str, value: Array | TiledConsensus) -> dict[str, Any]:
        if isinstance(value, TiledConsensus):
            checksum = self._write(name, value, value.tiles.chunks)
            self._group[name].update_attributes({"crc32": checksum})
            return {"path": name, "crc32": checksum}
        rows = np.atleast_1d(value)
        height = min(len(rows), _CHUNK_BYTES // max(1, rows[:1].nbytes))
        chunks = tuple(max(1, side) for side in (height, *rows.shape[1:]))
        return {"path": name, "shape": value.shape, "crc32": self._write(name, rows, chunks)}

    def _write(self, name: str, value: Any, chunks: tuple[int, ...]) -> int:
        """Write whole chunks, a few at a time, and return the checksum of the values."""
        stored = self._group.create_array(
            name,
            shape=value.shape,
            chunks=chunks,
            dtype=value.dtype,
            fill_value=np.nan if value.dtype.kind == "f" else 0,
            compressors=ZstdCodec(level=1, checksum=True),
            config={"write_empty_chunks": True},
        )
        checksum, step = 0, chunks[0] * _CHUNKS_AT_ONCE
        for start in range(0, len(value), step):
            stored[start : start + step] = block = np.ascontiguousarray(value[start : start + step])
            checksum = zlib.crc32(block, checksum)
        return checksum


class _StoredTiles(TiledConsensus):
    """Tiles that are read long after loading, by when another run may have replaced them."""

    def __init__(self, tiles: zarr.Array[Any], checksum: int) -> None:
        super().__init__(tiles)
        self._checksum = checksum

    def _block(self, rows: slice | Array, columns: slice | Array) -> Array:
        with suppress(FileNotFoundError):
            now = zarr.open_array(self.tiles.store_path, mode="r", zarr_format=3)
            if now.attrs.get("crc32") == self._checksum:
                return super()._block(rows, columns)
        raise InputError("The run was moved or replaced after it was loaded. Load it again.")


class ArrayReader:
    """Loads what `ArrayWriter` saved, and raises ValueError unless it is exactly that."""

    def __init__(self, group: zarr.Group) -> None:
        self._group = group
        self._loaded: dict[str, Any] = {}

    def __call__(self, entry: dict[str, Any]) -> Any:
        if entry["path"] not in self._loaded:
            self._loaded[entry["path"]] = self._load(entry)
        return self._loaded[entry["path"]]

    def _load(self, entry: dict[str, Any]) -> Any:
        stored: Any = self._group[entry["path"]]
        if entry["type"] == "tiles":
            return _StoredTiles(stored, entry["crc32"])
        values = np.ascontiguousarray(stored[...])
        # zarr reads a missing chunk as the fill value, without a word.
        if zlib.crc32(values) != entry["crc32"]:
            raise ValueError(f"{entry['path']} fails its checksum")
        return values.reshape(entry["shape"])
