"""The finished tasks of an unfinished run."""

import io
import time
import zipfile
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import numpy as np

from tumordask.io.digest import digest
from tumordask.io.location import Location
from tumordask.values.arrays import Arrays

# Results wait this long to be written together, so that a short run writes none.
_INTERVAL_SECONDS = 1.0


class Checkpoints:
    """Task results in .npz files, under keys that hold the hash of all that decides the run."""

    def __init__(self, folder: Location, fingerprint: str) -> None:
        self._folder = folder / fingerprint
        self._stages_seen = 0
        self._waiting: dict[str, Arrays] = {}
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._kept: dict[str, Arrays] = {}
        for name in self._folder.names():
            self._kept.update(_decode((self._folder / name).read() or b""))

    def keys(self, stage: str, items: Sequence[Any]) -> list[str]:
        """Name the tasks of the next stage. Stages come in a fixed order, and names may recur."""
        self._stages_seen += 1
        return [digest(self._stages_seen, stage, *each)[:32] for each in enumerate(items)]

    def find(self, keys: Sequence[str]) -> dict[int, Arrays]:
        """Return the results that an earlier attempt kept, by their position in `keys`."""
        return {index: self._kept.pop(key) for index, key in enumerate(keys) if key in self._kept}

    def add(self, key: str, result: Arrays) -> None:
        self._waiting[key] = result
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        """Write the results that are waiting."""
        waiting, self._waiting = self._waiting, {}
        if waiting:
            (self._folder / f"{uuid4().hex}.npz").write(_encode(waiting))
        self._due = time.monotonic() + _INTERVAL_SECONDS


def _encode(results: dict[str, Arrays]) -> bytes:
    arrays = {f"{key}/{name}": each for key in results for name, each in results[key].items()}
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def _decode(content: bytes) -> dict[str, Arrays]:
    """Read one file. If it is cut short or fails its checksum, its tasks simply run again."""
    results: dict[str, Arrays] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                key, name = member.removesuffix(".npy").split("/", 1)
                results.setdefault(key, {})[name] = np.load(io.BytesIO(archive.read(member)))
    except (zipfile.BadZipFile, ValueError, EOFError, NotImplementedError, RuntimeError):
        return {}
    return results
