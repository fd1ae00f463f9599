"""One BLAS thread a task: more would oversubscribe the machine, and change the last bits."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import scipy.linalg  # noqa: F401  # brings a BLAS of its own, which must be loaded to be limited
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_entered = 0
_former_limits: dict[str, tuple[Any, int]] = {}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the native thread pools. Blocks may nest, and overlap in any order across threads."""
    global _entered
    with _lock:
        _entered += 1
        for pool in _pools("sklearn" in sys.modules):
            _former_limits.setdefault(pool.filepath, (pool, pool.num_threads))
            _set_limit(pool, 1)  # on every entry, since OpenMP's limit is the calling thread's
    try:
        yield
    finally:
        with _lock:
            _entered -= 1
            while _former_limits and not _entered:
                _set_limit(*_former_limits.popitem()[1])


def _set_limit(pool: Any, limit: int) -> None:
    # From version 3.8, threadpoolctl silently ignores all threads but the last that set OpenBLAS.
    hand_over = getattr(pool, "clear_controlling_thread", lambda force: None)
    hand_over(force=True)
    pool.set_num_threads(limit)
    hand_over(force=True)


@lru_cache(maxsize=1)
def _pools(with_openmp: bool) -> list[Any]:
    """Find the pools, which is slow: once, and again when scikit-learn has brought OpenMP."""
    return list(ThreadpoolController().lib_controllers)
