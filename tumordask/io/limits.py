"""Bounds on the size of input, each far above what a real study brings."""

from tumordask.values.errors import InputError

MAX_IDS = 5_000_000  # samples, or genes
MAX_LINE = 2**25  # characters
MAX_TABLE_CELLS = 20_000_000  # in a table of labels, pairs or annotations
MAX_ANNOTATION_ROWS = 1000  # rows of text in an expression table
MAX_SHEET_CELLS = 100_000_000
# Tables of single-cell counts, nearly all zeros, expand up to about 100 times.
MAX_EXPANSION = 300
FREE_EXPANSION = 2**24  # bytes that any compressed file may give
_FITS_ANYWHERE = 2**28  # bytes


def check_limit(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"it has at least {count:,} {what}, but the limit is {most:,}.")


def check_expansion(stored: int, expanded: int) -> None:
    """Refuse compressed data that grows as no table of measurements does."""
    if expanded > FREE_EXPANSION + MAX_EXPANSION * stored:
        raise InputError(
            f"{stored:,} compressed bytes expand to {expanded:,} or more, but the limit is "
            f"{MAX_EXPANSION} times. If the file is sound, store it without compression."
        )


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table whose float32 values, twice over while they are read, cannot fit in memory."""
    check_limit("rows", n_rows, MAX_IDS)
    check_limit("columns", n_columns, MAX_IDS)
    needed = 8 * n_rows * n_columns
    if needed < _FITS_ANYWHERE:
        return
    from tumordask.runtime.machine import allotted_memory

    if needed > (memory := allotted_memory()):
        raise InputError(
            f"reading {n_rows:,} x {n_columns:,} values needs {needed / 1e9:,.1f} GB of memory, "
            f"but this process may use {memory / 1e9:,.1f} GB."
        )
