"""Deadlines of our own, since Dask waits for ever on a silent scheduler or an empty cluster."""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tumordask.runtime.runner import Capacity, Monitor, Stopped
from tumordask.values.faults import ClusterError

_POLL_SECONDS = 0.5
# Silence is counted in unanswered questions, not by the clock, so a suspended client is no fault.
_ANSWER_SECONDS, _MAX_UNANSWERED = 4, 4
_REMINDER_SECONDS = 300


def relay(produce: Callable[[], Iterable[Any]], check: Callable[[], None]) -> Iterator[Any]:
    """Yield what `produce` does in a thread that can be abandoned, while `check` passes."""
    channel: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()

    def feed() -> None:
        try:
            for value in produce():
                channel.put(("value", value))
            channel.put(("end", None))
        except BaseException as error:
            channel.put(("error", error))

    threading.Thread(target=feed, daemon=True, name="tumordask relay").start()
    while True:
        check()
        try:
            kind, value = channel.get(timeout=0.1)
        except queue.Empty:
            continue
        if kind == "end":
            return
        if kind == "error":
            raise value
        yield value


def within(seconds: float, call: Callable[[], Any]) -> Any:
    """Return `call()`, or raise TimeoutError after `seconds`."""
    deadline = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"no answer in {seconds:g} s")

    return next(relay(lambda: [call()], check))


class Watchdog:
    """Asks the scheduler for its workers twice a second, and says when there are none."""

    def __init__(self, client: Any, monitor: Monitor) -> None:
        self._client, self._monitor = client, monitor
        self.address = str(client.scheduler.address)
        self._stopped, self._staffed = threading.Event(), threading.Event()
        self._capacity = Capacity(1, sys.maxsize, 1)
        self._failure: str | None = None
        self._reminded: float | None = None
        self._count = 0
        threading.Thread(target=self._watch, daemon=True, name="tumordask watchdog").start()

    def check(self) -> None:
        """Raise if waiting any longer is useless."""
        if self._failure:
            raise self.lost(self._failure)
        if self._stopped.is_set():
            raise Stopped

    def lost(self, cause: str) -> ClusterError:
        return ClusterError(
            f"Lost the scheduler at {self.address}: {cause}. "
            "Once it is back, the same command goes on from the work that was kept."
        )

    def capacity(self) -> Capacity:
        """Wait for the first worker, and return what was last seen."""
        while not self._staffed.wait(0.1):
            self.check()
        self.check()
        return self._capacity

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        unanswered = 0
        while not self._stopped.is_set():
            try:
                self._note(within(_ANSWER_SECONDS, self._ask))
                unanswered = 0
            except Exception as error:
                unanswered += 1
                if unanswered == _MAX_UNANSWERED:
                    silent = isinstance(error, TimeoutError)
                    self._failure = "it has stopped answering" if silent else "it has gone"
                    return
            self._stopped.wait(_POLL_SECONDS)

    def _ask(self) -> Capacity | None:
        threads = self._client.nthreads()
        if len(threads) == self._count and sum(threads.values()) == self._capacity.slots:
            return self._capacity  # describing every worker is costly on a large cluster
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        self._count = len(workers)
        if not workers:
            return None
        memory, share = min((w["memory_limit"] or sys.maxsize, w["nthreads"]) for w in workers)
        return Capacity(sum(worker["nthreads"] for worker in workers), memory, share)

    def _note(self, capacity: Capacity | None) -> None:
        if self._stopped.is_set():
            return
        if capacity:
            if self._reminded is not None:
                self._monitor.say("Workers have arrived.")
            self._capacity, self._reminded = capacity, None
            self._staffed.set()
        elif self._reminded is None or time.monotonic() > self._reminded + _REMINDER_SECONDS:
            state = "has lost all its workers" if self._staffed.is_set() else "has no workers yet"
            self._monitor.say(f"Waiting: the cluster at {self.address} {state}.")
            self._reminded = time.monotonic()
