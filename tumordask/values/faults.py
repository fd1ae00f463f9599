"""Failures of the machinery, which are no fault of the data."""

from tumordask.values.errors import TumordaskError


class StorageError(TumordaskError):
    """The results cannot be written or read, as on a full disk. It ends a whole batch."""


class ClusterError(TumordaskError):
    """The Dask cluster cannot be reached or used. It ends a whole batch."""
