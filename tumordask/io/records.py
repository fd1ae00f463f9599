"""Turns the package's records into JSON and numeric arrays, and back, with nothing pickled.

A value that JSON lacks becomes an object with a "type". Only dataclasses of `tumordask.values`
can be named there, so a store cannot make its reader run anything.
"""

import math
import pkgutil
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

import tumordask.values
from tumordask.io.consensus import FactoredConsensus, TiledConsensus


def encode(value: Any, save: Callable[[str, Any], dict[str, Any]], path: str = "") -> Any:
    """Return `value` as JSON, with what `save(path, array)` says in place of each array."""

    def inner(name: object, part: Any) -> Any:
        return encode(part, save, f"{path}.{name}".lstrip("."))

    if isinstance(value, np.generic):
        return encode(value.item(), save)
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "text": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"type": "array", **save(path, value)}
    if isinstance(value, TiledConsensus):
        return {"type": "tiles", **save(path, value)}
    if isinstance(value, list):
        return [each if type(each) is str else inner(i, each) for i, each in enumerate(value)]
    kind, parts = _take_apart(value)
    return {"type": kind, **{name: inner(name, part) for name, part in parts.items()}}


def decode(tree: Any, load: Callable[[dict[str, Any]], Any]) -> Any:
    """Undo `encode`; `load` gets what `save` returned."""
    if isinstance(tree, list):
        return [decode(each, load) for each in tree]
    if not isinstance(tree, dict):
        return tree
    if tree["type"] in ("array", "tiles"):
        return load(tree)
    parts = {name: decode(part, load) for name, part in tree.items() if name != "type"}
    return (_BUILDERS.get(tree["type"]) or _records()[tree["type"]])(**parts)


def _take_apart(value: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(value, tuple):
        return "tuple", {"items": list(value)}
    if isinstance(value, dict):
        return "dict", {"keys": list(value), "items": list(value.values())}
    if isinstance(value, Path):
        return "path", {"text": str(value)}
    if isinstance(value, np.ndarray | pd.Index | pd.Series):
        return "column", _column_parts(value)
    if isinstance(value, pd.DataFrame):
        columns = [column for _, column in value.items()]
        return "table", {"index": value.index, "names": value.columns, "columns": columns}
    if isinstance(value, FactoredConsensus):
        return "product", {"factor": value.factor}
    if issparse(value):
        matrix = value.tocsr()
        return "csr", {
            name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")
        }
    if _records().get(type(value).__name__) is type(value):
        return type(value).__name__, {
            f.name: getattr(value, f.name) for f in fields(value) if f.init
        }
    raise TypeError(f"The store cannot hold a {type(value).__name__}.")


def _column_parts(values: Any) -> dict[str, Any]:
    """Keep numbers and truth values as they are, and anything else, such as dates, as text."""
    column = pd.Series(values)
    cells = column.astype(object).where(column.notna(), None).tolist()
    plain = (type(None), bool, int, float, np.number, np.bool_)
    is_mixed = column.dtype.kind in "OMm" and not isinstance(column.dtype, pd.StringDtype)
    return {
        "cells": [cell if isinstance(cell, plain) else str(cell) for cell in cells],
        "dtype": "object" if is_mixed else str(column.dtype),
        "name": getattr(values, "name", None),
    }


def _column(cells: list[Any], dtype: str, name: Any) -> pd.Series:
    return pd.Series([np.nan if cell is None else cell for cell in cells], dtype=dtype, name=name)


def _table(index: Any, names: Any, columns: list[Any]) -> pd.DataFrame:
    table = pd.DataFrame(dict(enumerate(columns)), index=range(len(index)))
    return table.set_axis(pd.Index(index)).set_axis(pd.Index(names), axis=1)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "float": lambda text: float(text),
    "tuple": lambda items: tuple(items),
    "dict": lambda keys, items: dict(zip(keys, items, strict=True)),
    "path": lambda text: Path(text),
    "column": _column,
    "table": _table,
    "product": FactoredConsensus,
    "csr": lambda data, indices, indptr, shape: csr_array((data, indices, indptr), shape=shape),
}


@cache
def _records() -> dict[str, Any]:
    """Return the dataclasses of `tumordask.values`, by name."""
    modules = pkgutil.iter_modules(tumordask.values.__path__, "tumordask.values.")
    return {
        name: each
        for module in modules
        for name, each in vars(import_module(module.name)).items()
        if is_dataclass(each) and each.__module__ == module.name
    }
