"""Dask's threaded scheduler."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import dask.local
import dask.threaded

from tumordask.runtime.machine import allotted_cpus, allotted_memory
from tumordask.runtime.runner import Capacity, Step, Stopped, in_task, run_task


class Threads:
    """A `Runner` on this process's threads. Inside a task it keeps to that task's thread."""

    def __init__(self, count: int | None = None) -> None:
        self._count = 1 if in_task() else count or allotted_cpus()
        self._stopped = False

    def map(
        self,
        names: tuple[str, str],
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Sequence[Any],
        done: Callable[[int, Any], None],
    ) -> None:
        def finished(key: tuple[str, int], value: Any, *_: Any) -> None:
            done(key[1], value)
            self._check()

        graph = {
            (names[0], index): (partial(run_task, function, shared, item),)
            for index, item in enumerate(items)
        }
        callbacks = [(None, None, None, finished, None)]
        if min(self._count, len(items)) < 2:
            dask.local.get_sync(graph, list(graph), callbacks=callbacks)
            return
        # A pool of its own: Dask's lasting one would hang a process that is forked later.
        with ThreadPoolExecutor(self._count, "tumordask task") as pool:
            dask.threaded.get(graph, list(graph), pool=pool, callbacks=callbacks)

    def chain(self, dataset: str, steps: Sequence[Step], value: Any) -> Any:
        for _, function in steps:
            self._check()
            value = run_task(function, value)
        return value

    def capacity(self) -> Capacity:
        self._check()
        return Capacity(self._count, allotted_memory(), self._count)

    def stop(self) -> None:
        self._stopped = True

    def _check(self) -> None:
        if self._stopped:
            raise Stopped
