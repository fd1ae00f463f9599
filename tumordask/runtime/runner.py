"""What threads and clusters have in common."""

import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from tumordask.runtime.blas import one_blas_thread

type Step = tuple[str, Callable[[Any], Any]]
"""A stage's name, and the function that takes the value of the step before."""

_thread = threading.local()


class Capacity(NamedTuple):
    """What a runner has at the moment."""

    slots: int  # tasks at a time
    memory: int  # bytes of its smallest worker
    threads: int  # tasks that share that memory


class Runner(Protocol):
    """Runs importable, pure functions as Dask tasks, named after a stage and a dataset."""

    def map(
        self,
        names: tuple[str, str],
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Sequence[Any],
        done: Callable[[int, Any], None],
    ) -> None:
        """Call `done(i, function(shared, items[i]))` in this thread, as each task finishes."""

    def chain(self, dataset: str, steps: Sequence[Step], value: Any) -> Any:
        """Pass `value` through the steps, and return what the last one gives."""

    def capacity(self) -> Capacity:
        """Wait for a worker, and say what there is."""

    def stop(self) -> None:
        """Make every call that is waiting, in any thread, raise `Stopped`."""


class Stopped(BaseException):
    """The job was given up, by Ctrl-C or after a fault in another thread."""


class Monitor:
    """Hears how work is going. This one shows only what a user must see."""

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def advance(self, stage: str, done: int, total: int) -> None:
        """Note that `done` of a stage's `total` tasks have finished. It starts with 0."""


def run_task(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call `function` as every task is called, wherever it runs."""
    outer, _thread.in_task = in_task(), True
    try:
        with one_blas_thread():
            return function(*arguments)
    finally:
        _thread.in_task = outer


def in_task() -> bool:
    return getattr(_thread, "in_task", False)
