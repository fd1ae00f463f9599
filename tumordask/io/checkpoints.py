"""The finished tasks of an unfinished run."""

import hashlib
import io
import time
from collections.abc import Sequence
from typing import Any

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
            content = (self._folder / name).read() or b""
            if name == _name(content):  # the tasks of a damaged or partial file simply run again
                self._kept.update(_decode(content))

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
            content = _encode(waiting)
            (self._folder / _name(content)).write(content)
        self._due = time.monotonic() + _INTERVAL_SECONDS


def _encode(results: dict[str, Arrays]) -> bytes:
    arrays = {f"{key}/{name}": each for key in results for name, each in results[key].items()}
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def _decode(content: bytes) -> dict[str, Arrays]:
    results: dict[str, Arrays] = {}
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        for member, array in archive.items():
            key, name = member.split("/", 1)
            results.setdefault(key, {})[name] = array
    return results


def _name(content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}.npz"
