"""Makes a cohort of whatever a Python caller passes as `X`."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from tumordask.io.cells import as_text
from tumordask.io.ids import check_distinct
from tumordask.io.limits import check_size
from tumordask.values.arrays import Array, Matrix
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.wording import listed, quoted

_BLOCK = 2**20  # values looked at in one step


def as_cohort(X: Any) -> Cohort:
    """Wrap samples-by-genes values. A float32 or float64 array is not copied.

    Parameters
    ----------
    X : array-like, sparse matrix, DataFrame, AnnData, Dask or zarr array, or Cohort
        Of shape (n_samples, n_genes). NaN marks a missing value.
    """
    if isinstance(X, Cohort):
        return X
    if isinstance(X, pd.DataFrame):
        return make_cohort(_frame_values(X), _ids_of(X.index), _ids_of(X.columns))
    if hasattr(X, "obs_names"):
        return _from_anndata(X)
    return make_cohort(as_matrix(X))


def make_cohort(
    values: Matrix,
    samples: list[str] | None = None,
    genes: list[str] | None = None,
    annotations: pd.DataFrame | None = None,
) -> Cohort:
    """Check values and ids, and number from 0 the samples or genes that have none."""
    for count, what in zip(values.shape, ("sample(s)", "feature(s)"), strict=True):
        if count == 0:  # scikit-learn's own words, which its users search for
            raise InputError(
                f"Found array with 0 {what} (shape={values.shape}) "
                "while a minimum of 1 is required."
            )
    sample_ids = samples or list(map(str, range(values.shape[0])))
    gene_ids = genes or list(map(str, range(values.shape[1])))
    check_distinct(samples or ())
    if place := _first_infinity(values):
        raise InputError(
            f"the value of gene {quoted(gene_ids[place[1]])} in sample "
            f"{quoted(sample_ids[place[0]])} is infinite, but must be finite or missing. "
            "Was the logarithm of 0 taken?"
        )
    index = pd.Index(sample_ids, name="sample")
    table = pd.DataFrame(index=index) if annotations is None else annotations.set_axis(index)
    return Cohort(values, sample_ids, gene_ids, table, (), bool(samples), bool(genes))


def _ids_of(index: pd.Index) -> list[str] | None:
    numbered = index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))
    return None if numbered else [as_text(name) for name in index.tolist()]


def _from_anndata(data: Any) -> Cohort:
    if data.X is None:
        raise InputError(f"the AnnData has no X; its layers are: {listed(data.layers) or 'none'}.")
    values = data.X.to_memory() if hasattr(data.X, "to_memory") else data.X
    annotations = data.obs.apply(
        lambda column: column.astype(float if column.dtype.kind in "iuf" else object)
    )
    return make_cohort(
        as_matrix(values), _ids_of(data.obs_names), _ids_of(data.var_names), annotations
    )


def _frame_values(frame: pd.DataFrame) -> Matrix:
    dtypes = set(frame.dtypes)
    if dtypes and all(isinstance(each, pd.SparseDtype) and each.fill_value == 0 for each in dtypes):
        return as_matrix(frame.sparse.to_coo())
    if all(isinstance(each, np.dtype) and each.kind in "biufc" for each in dtypes):
        return as_matrix(frame.to_numpy())
    try:
        return frame.astype(np.float64).to_numpy()
    except (ValueError, TypeError) as error:
        names = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]
        raise InputError(
            f"X must hold numbers alone, but has text in the columns {listed(names)} ({error}). "
            "Make the sample ids the index, and drop the annotations."
        ) from error


def as_matrix(X: Any) -> Matrix:
    sparse = sys.modules.get("scipy.sparse")  # no matrix is sparse before that is imported
    if sparse is not None and sparse.issparse(X):
        _check_form(X)
        matrix = sparse.csr_array(X, dtype=_float_type(X.dtype))
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        return matrix
    if hasattr(X, "chunks") and len(X.shape) == 2 and np.isfinite(X.shape).all():
        check_size(*X.shape)
    if hasattr(X, "compute"):
        return as_matrix(X.compute())
    return _as_array(X)


def _as_array(X: Any) -> Array:
    if isinstance(X, str) or hasattr(X, "__fspath__"):
        raise InputError(f"X is the path {quoted(X)}. Pass read_expression(path) instead.")
    try:
        array = np.asarray(X)
        _check_form(array)
        array = array.astype(_float_type(array.dtype), copy=False)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"X must be a table of numbers: {error}") from error
    return np.where(X.mask, np.nan, array) if isinstance(X, np.ma.MaskedArray) else array


def _check_form(matrix: Any) -> None:
    if matrix.dtype.kind == "c":
        raise InputError("Complex data not supported: X must hold real numbers.")
    if matrix.ndim != 2:
        raise InputError(
            f"Expected 2D array of samples by genes, got {matrix.ndim}D array instead. "
            "Reshape your data with X.reshape(1, -1) if it is a single sample."
        )


def _float_type(dtype: np.dtype[Any]) -> type:
    return np.float32 if dtype.kind in "biu" or dtype in (np.float16, np.float32) else np.float64


def _first_infinity(values: Matrix) -> tuple[int, int] | None:
    if not isinstance(values, np.ndarray):
        at = np.flatnonzero(np.isinf(values.data))[:1]
        rows = np.searchsorted(values.indptr, at, side="right") - 1
        return (int(rows[0]), int(values.indices[at[0]])) if len(at) else None
    step = max(1, _BLOCK // values.shape[1])
    for start in range(0, len(values), step):
        if (infinite := np.isinf(values[start : start + step])).any():
            row, column = np.argwhere(infinite)[0]
            return start + int(row), int(column)
    return None
