"""How a stage hands its work to Dask."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tumordask.runtime.threads import map_on_threads
from tumordask.values.arrays import Arrays


class Tasks:
    """Runs the stages of one fit. `Tasks()` uses this machine's threads and stores nothing."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    def map(
        self, stage: str, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> list[Arrays]:
        """Return `function(shared, item)` for each item, in order: one Dask task an item.

        `function` is pure and importable, `shared` is large and `items` are small.
        """
        with self.timed(stage):
            return map_on_threads(function, shared, items)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add the time of the block to that of `stage`."""
        start = time.perf_counter()
        yield
        self.seconds[stage] = self.seconds.get(stage, 0.0) + time.perf_counter() - start
