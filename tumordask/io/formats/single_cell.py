"""AnnData stores and 10x Matrix Market folders. Sparse values stay sparse."""

import io
import re
import warnings
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from tumordask.io import files
from tumordask.io.delimited import cells_of
from tumordask.io.limits import MAX_IDS, check_expansion, check_limit, check_size
from tumordask.io.memory import as_cohort, as_matrix, make_cohort
from tumordask.values.arrays import Matrix
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed, quoted

_NUMERALS = b"0123456789.+-eE \t\r\n"


def is_anndata(path: Path) -> bool:
    is_store = any((path / marker).is_file() for marker in ("zarr.json", ".zgroup"))
    return is_store or files.format_suffix(path) == ".h5ad"


def read_anndata(path: Path, reading: Reading) -> Cohort:
    with files.needing_extra("anndata"):
        import anndata
    # Old encodings and repeated names draw warnings that a reader of the file cannot act on.
    with files.parsed_as("an AnnData store"), warnings.catch_warnings(action="ignore"):
        if path.is_dir():
            data = anndata.read_zarr(_checked_store(path))
        else:
            data = anndata.read_h5ad(_checked_file(path))
        if reading.layer not in (None, "X"):
            data = anndata.AnnData(obs=data.obs, **_layer(data, reading.layer))
    turned = reading.orientation == "genes"
    rows = "Genes are rows, as asked" if turned else "Samples are rows, as in every AnnData"
    text = f"{rows}; the values are those of {quoted(reading.layer or 'X')}."
    cohort = replace(as_cohort(data.T), rows_were="genes") if turned else as_cohort(data)
    return cohort.noting(Notice(text))


def _checked_file(path: Path) -> Any:
    import h5py

    with files.open_bytes(path) as stream, files.parsed_as("an AnnData store"):
        source = path if path.suffix.lower() == ".h5ad" else io.BytesIO(stream.read())
        with h5py.File(source, "r") as root:
            parts: list[Any] = []
            root.visititems(lambda _, part: parts.append(part))
            _check_parts(parts, path.stat().st_size)
    return source


def _checked_store(path: Path) -> Path:
    import zarr

    parts = [part for _, part in zarr.open_group(path, mode="r").members(max_depth=None)]
    _check_parts(parts, sum(file.stat().st_size for file in path.rglob("*")))
    return path


def _check_parts(parts: list[Any], stored: int) -> None:
    """Refuse by the declared shapes, before anything is loaded."""
    arrays = [part for part in parts if hasattr(part, "shape")]
    for array in arrays:
        if len(array.shape or ()) == 2:
            check_size(*array.shape)
    check_expansion(stored, sum(array.size or 0 for array in arrays))


def _layer(data: Any, layer: str | None) -> dict[str, Any]:
    if layer in data.layers:
        return {"X": data.layers[layer], "var": data.var}
    if layer == "raw" and data.raw is not None:
        return {"X": data.raw.X, "var": data.raw.var}
    layers = ["X", *data.layers, *["raw"] * (data.raw is not None)]
    raise InputError(f"it has no layer {quoted(layer)}, only {listed(layers, 10)}.")


def find_matrix_market(path: Path) -> Path | None:
    """Return the matrix that `path` is, or is the folder of."""
    candidates = sorted(path.iterdir()) if path.is_dir() else [path]
    matrices = [each for each in candidates if files.format_suffix(each) == ".mtx"]
    if len({files.plain_name(each) for each in matrices}) > 1:
        raise InputError(f"it has several matrices: {listed(m.name for m in matrices)}. Name one.")
    return matrices[0] if matrices else None


def read_10x(matrix: Path) -> Cohort:
    features = _companion(matrix, "features|genes")
    barcodes = [row[0] for row in _companion(matrix, "barcodes")]
    values = _read_matrix(matrix, (len(features), len(barcodes)))
    kinds = [row[2] if len(row) > 2 else "Gene Expression" for row in features]
    is_gene = np.array([kind == "Gene Expression" for kind in kinds])
    notices = [Notice("Genes are rows and samples are columns, as in every 10x matrix.")]
    if is_gene.any() and not is_gene.all():
        others = sorted(set(kinds) - {"Gene Expression"})
        count = counted(int((~is_gene).sum()), "feature")
        notices.append(Notice(f"Left out {count} of another type: {listed(others)}."))
        values, features = values[:, is_gene], [features[at] for at in np.flatnonzero(is_gene)]
    genes = [row[1] if len(row) > 1 and row[1] else row[0] for row in features]
    return replace(make_cohort(values, barcodes, genes), rows_were="genes").noting(*notices)


def _companion(matrix: Path, kind: str) -> list[list[str]]:
    """Read the ids beside a matrix. GEO puts one prefix before all three names."""
    prefix = re.sub(r"(?i)(matrix)?\.mtx$", "", files.plain_name(matrix))
    name = re.compile(rf"{re.escape(prefix)}[._]?({kind})\.(tsv|txt)", re.IGNORECASE)
    found = [p for p in sorted(matrix.parent.iterdir()) if name.fullmatch(files.plain_name(p))]
    if not found:
        raise InputError(f"there is no {prefix}{kind.partition('|')[0]}.tsv beside the matrix.")
    with files.open_text(found[0]) as text:
        lines = files.Lines(text).take(MAX_IDS + 1, 2**29)
        check_limit("ids", len(lines), MAX_IDS)
        return [cells_of(line, "\t") for line in lines if line.strip()]


def _read_matrix(path: Path, shape: tuple[int, int]) -> Matrix:
    from scipy.io import mminfo, mmread

    with files.open_bytes(path) as stream, files.parsed_as("Matrix Market"):
        # SciPy's parser stops a number at any stray character without a word, and crashes
        # on a last line that has one and no line break.
        text = stream.read() + b"\n"
        header = b"".join(takewhile(lambda line: bytes(line)[:1] in b"%\r\n", io.BytesIO(text)))
        strays = text.translate(None, _NUMERALS)[len(header.translate(None, _NUMERALS)) :]
        if strays := strays.lower().replace(b"nan", b"").replace(b"inf", b""):
            raise InputError(f"it has {quoted(strays.decode(errors='replace'))} among its numbers.")
        *declared, n_values = mminfo(io.BytesIO(text))[:3]
        if tuple(declared) != shape:
            raise InputError(
                f"it is {declared[0]:,} x {declared[1]:,}, but beside it are "
                f"{counted(shape[0], 'feature')} and {counted(shape[1], 'barcode')}."
            )
        check_limit("declared values", n_values, len(text) // 2)
        return as_matrix(mmread(io.BytesIO(text), spmatrix=False).T)
