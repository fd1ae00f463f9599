"""What a run records about itself, and what decides whether its work can be used again."""

import platform
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from tumordask.io.digest import digest
from tumordask.runtime.code import code_hash
from tumordask.values.cohort import Cohort
from tumordask.values.options import options_of
from tumordask.values.version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "dask", "zarr")


def input_hash(cohort: Cohort) -> str:
    """Return the hash of the values and ids as read, which no file format or name changes."""
    return digest(cohort.values, cohort.samples, cohort.genes)


@cache
def software_hash() -> str:
    return digest(versions(), code_hash())


@cache
def versions() -> dict[str, Any]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"version": __version__, "libraries": {"python": platform.python_version(), **libraries}}


def files_named_in(*groups: Any) -> list[Path]:
    """Return the files that these groups of options name."""
    files = []
    for group in groups:
        for name, option in options_of(group).items():
            value = getattr(group, name)
            if option.parse is Path and isinstance(value, str):
                value = Path(value)
            parts = value if isinstance(value, tuple) else (value,)
            files += [part for part in parts if isinstance(part, Path)]
    return files


def parameters_of(value: Any) -> Any:
    """Return options as plain JSON, for people to read."""
    if is_dataclass(value):
        return {each.name: parameters_of(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {name: parameters_of(part) for name, part in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return [parameters_of(part) for part in value] if np.iterable(value) else str(value)
