"""Failures of the machinery, which are no fault of the data."""

from collections.abc import Iterator
from contextlib import contextmanager

from tumordask.values.errors import TumordaskError


class StorageError(TumordaskError):
    """The results cannot be written or read, as on a full disk. It ends a whole batch."""


class ClusterError(TumordaskError):
    """The Dask cluster cannot be reached or used. It ends a whole batch."""


@contextmanager
def reporting_faults(place: object) -> Iterator[None]:
    """Turn a full disk, a refused permission or an unreachable service into one message."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError) and not type(error).__module__.startswith("botocore"):
            raise
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot use {place}: {cause}.") from error
