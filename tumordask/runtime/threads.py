"""Dask's threaded scheduler."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.threaded


def map_on_threads(function: Callable[..., Any], shared: Any, items: Sequence[Any]) -> list[Any]:
    graph = {("task", i): (partial(function, shared, item),) for i, item in enumerate(items)}
    return list(dask.threaded.get(graph, list(graph)))
