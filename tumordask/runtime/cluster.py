"""Dask's distributed scheduler."""

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, Future, KilledWorker, as_completed, span

from tumordask.runtime.machine import PROCESS_BYTES, check_memory
from tumordask.runtime.parcels import entry_points, pack, pack_apart, unpack
from tumordask.runtime.runner import Capacity, Monitor, Step
from tumordask.runtime.watchdog import Watchdog, relay
from tumordask.values.arrays import Array
from tumordask.values.errors import TumordaskError
from tumordask.values.faults import ClusterError

# Dask gives up on a task after 4 deaths, innocent or not. Only one that keeps killing is given up.
_ROUNDS = 3
_USABLE_SHARE = 0.8  # of its memory, above which a worker pauses and would never go on
_LARGE_INPUTS = {"distributed.admin.large-graph-warning-threshold": "1 PB"}  # they are meant
_submitting = threading.Lock()  # Dask's configuration is global


class Cluster:
    """A `Runner` on the workers of a client. They need no access to the client's files."""

    def __init__(self, client: Client, monitor: Monitor) -> None:
        self._client, self._watchdog = client, Watchdog(client, monitor)
        self._hold, self._enter = entry_points()
        self._sent: dict[int, Future] = {}

    def map(
        self,
        names: tuple[str, str],
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Sequence[Any],
        done: Callable[[int, Any], None],
    ) -> None:
        call, arrays = pack_apart(partial(function, shared))
        needed = round((PROCESS_BYTES + sum(array.nbytes for array in arrays)) / _USABLE_SHARE)
        check_memory(
            f"The stage {names[0]!r}", needed, "the smallest worker", self.capacity().memory
        )

        def submit(indices: list[int]) -> list[Future]:
            name = _key(*names)
            return self._client.map(
                self._enter,
                [("value", pack(items[index])) for index in indices],
                key=[(name, index) for index in indices],
                function=self._client.submit(self._hold, call, key=_key("input", names[1])),
                arrays=[self._send(array, names[1]) for array in arrays],
            )

        self._complete(names, submit, len(items), done)

    def chain(self, dataset: str, steps: Sequence[Step], value: Any) -> Any:
        def submit(_: list[int]) -> list[Future]:
            last: Any = ("value", pack(value))
            for rank, (stage, function) in enumerate(steps):  # finish datasets before starting more
                key = _key(stage, dataset)
                last = self._client.submit(
                    self._enter, last, pack(function), key=key, priority=rank
                )
            return [last]

        results: dict[int, Any] = {}
        self._complete(("its tasks", dataset), submit, 1, results.__setitem__)
        return results[0]

    def capacity(self) -> Capacity:
        return self._watchdog.capacity()

    def stop(self) -> None:
        self._watchdog.stop()
        self._sent.clear()

    def _send(self, array: Array, dataset: str) -> Future:
        """Send an array as a task, which unlike scattered data outlives every worker."""
        known = self._sent.get(id(array))
        if known is None or known.status in ("error", "cancelled"):
            known = self._client.submit(self._hold, array, key=_key("input", dataset))
            self._sent[id(array)] = known
            weakref.finalize(array, self._sent.pop, id(array), None)
        return known

    def _complete(
        self,
        names: tuple[str, str],
        submit: Callable[[list[int]], list[Future]],
        count: int,
        done: Callable[[int, Any], None],
    ) -> None:
        """Run `count` tasks to their end, submitting again those that Dask gives up."""
        left = set(range(count))
        for _ in range(_ROUNDS):
            self._watchdog.check()
            with (
                self._faults(),
                _submitting,
                dask.config.set(_LARGE_INPUTS),
                span(names[1] or "fit"),
            ):
                futures = dict(zip(submit(sorted(left)), sorted(left), strict=True))
            try:
                for index, outcome in relay(partial(self._gather, futures), self._watchdog.check):
                    done(index, unpack(outcome))
                    left.remove(index)
                return
            except KilledWorker:
                continue
            finally:
                for future in futures:  # withdraws those that have not finished
                    future.release()
        raise TumordaskError(
            f"Workers died again and again while running {names[0]}, most likely for lack of "
            "memory. Give each worker more memory, or fewer threads."
        )

    def _gather(self, futures: dict[Future, int]) -> Iterator[tuple[int, Any]]:
        with self._faults():
            for ready in as_completed(futures, loop=self._client.loop).batches():
                for future, outcome in zip(ready, self._client.gather(ready), strict=True):
                    future.release()  # or it would be computed again if its worker died
                    yield futures[future], outcome

    @contextmanager
    def _faults(self) -> Iterator[None]:
        """Blame the cluster for whatever Dask raises: a task's own error comes as its result."""
        try:
            yield
        except KilledWorker:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise self._watchdog.lost("it has gone, or has cancelled the tasks") from error
            raise ClusterError(f"The cluster cannot run the tasks: {error!r}.") from error


def _key(stage: str, dataset: str) -> str:
    """Return a key that the dashboard shows as stage and dataset, and that is never used again.

    Dask answers a key that it knows with the old result, whatever the arguments.
    """
    return f"{stage} {dataset}".strip() + f"-{uuid4().hex}"
