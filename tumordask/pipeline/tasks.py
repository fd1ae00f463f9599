"""How a stage hands its work to Dask."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tumordask.io.checkpoints import Checkpoints
from tumordask.runtime.blas import one_blas_thread
from tumordask.runtime.runner import Monitor, Runner
from tumordask.runtime.threads import Threads
from tumordask.values.arrays import Arrays


class Tasks:
    """Runs the stages of one fit. `Tasks()` uses this machine's threads and stores nothing."""

    def __init__(
        self,
        runner: Runner | None = None,
        dataset: str = "",
        monitor: Monitor | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> None:
        self._runner = runner or Threads()
        self.seconds: dict[str, float] = {}
        self._dataset, self._monitor, self._checkpoints = dataset, monitor or Monitor(), checkpoints

    def map(
        self,
        stage: str,
        function: Callable[[Any, Any], Arrays],
        shared: Any,
        items: Sequence[Any],
        *,
        keep: bool = True,
    ) -> list[Arrays]:
        """Return `function(shared, item)` for each item, in order: one Dask task an item.

        `function` is pure and importable, `shared` is large and its arrays never change, and
        `items` are small. A run with a store keeps the results to resume from, unless not `keep`.
        """
        checkpoints = self._checkpoints if keep else None
        keys = checkpoints.keys(stage, items) if checkpoints else []
        results = checkpoints.find(keys) if checkpoints else {}
        missing = [index for index in range(len(items)) if index not in results]
        label = f"{self._dataset} {stage}".strip()
        if results:
            self._monitor.say(f"Resuming {label}: {len(results)} of {len(items)} tasks were kept.")

        def done(position: int, result: Arrays) -> None:
            results[missing[position]] = result
            if checkpoints:
                checkpoints.add(keys[missing[position]], result)
            self._monitor.advance(label, len(results) - len(items) + len(missing), len(missing))

        if missing:
            self._monitor.advance(label, 0, len(missing))
            with self.timed(stage):
                names = (stage, self._dataset)
                self._runner.map(names, function, shared, [items[i] for i in missing], done)
        return [results[index] for index in range(len(items))]

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add the time of the block to that of `stage`. The block has one BLAS thread."""
        start = time.perf_counter()
        with one_blas_thread():
            yield
        self.seconds[stage] = self.seconds.get(stage, 0.0) + time.perf_counter() - start
