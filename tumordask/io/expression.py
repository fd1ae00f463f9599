"""Reads expression values in any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tumordask.io import files
from tumordask.io.formats.counts import choose_value_column, read_count_folder
from tumordask.io.formats.gct import is_gct, read_gct
from tumordask.io.formats.geo import is_series_matrix, read_series_matrix
from tumordask.io.formats.single_cell import find_matrix_market, is_anndata, read_10x, read_anndata
from tumordask.io.formats.text import read_text
from tumordask.io.matrix.assembly import assemble
from tumordask.io.matrix.grid import Grid
from tumordask.io.matrix.measures import with_one_measure
from tumordask.io.workbook import WORKBOOKS, open_lines
from tumordask.values.cohort import Cohort
from tumordask.values.reading import Reading


def read_expression(
    path: str | PathLike[str],
    *,
    orientation: str = "auto",
    annotation_columns: Sequence[str] = (),
    expression_columns: Sequence[str] = (),
    decimal: str = "auto",
    layer: str | None = None,
    samples: Sequence[str] = (),
    genes: Sequence[str] = (),
) -> Cohort:
    """Read a file or folder of expression values, as it was published.

    Parameters
    ----------
    path : path
        CSV, TSV, a workbook, Parquet, GCT, a GEO series matrix, h5ad or AnnData zarr; a folder of
        10x Matrix Market files; or a folder with one file of counts for each sample.
    orientation : {"auto", "genes", "samples"}
        What the rows of a table are. "auto" judges by the format and the ids.
    annotation_columns : sequence of str
        Columns or rows of numbers that annotate samples. Most are found without help.
    expression_columns : sequence of str
        Columns or rows that are genes or samples, though they look unlike the others.
    decimal : {"auto", "point", "comma"}
        The decimal mark.
    layer : str, optional
        The sheet of a workbook, the layer of an AnnData, or which of each sample's columns.
    samples, genes : sequence of str
        Ids that are expected. They only help to decide the orientation.

    Returns
    -------
    Cohort
        Its `values` have the shape (n_samples, n_genes); its `notices` say what was understood.

    Raises
    ------
    InputError
        If the file cannot be read without guessing. The message names the cause.
    """
    reading = Reading(
        orientation=orientation,
        annotation_columns=tuple(annotation_columns),
        expression_columns=tuple(expression_columns),
        decimal=decimal,
        layer=layer,
    )
    return read_cohort(Path(path).expanduser(), reading, list(samples), list(genes))


def read_cohort(path: Path, reading: Reading, samples: list[str], genes: list[str]) -> Cohort:
    with files.reading(path):
        if is_anndata(path):
            return read_anndata(path, reading)
        if matrix := find_matrix_market(path):
            return read_10x(matrix)
        return assemble(_read_grid(path, reading, samples), reading, samples, genes)


def _read_grid(path: Path, reading: Reading, samples: list[str]) -> Grid:
    if path.is_dir():
        return read_count_folder(path, reading)
    if files.format_suffix(path) in files.PARQUET:
        from tumordask.io.formats.parquet import read_parquet

        return read_parquet(path, reading.named_annotations)
    with open_lines(path, reading.layer) as (lines, notices):
        if is_gct(lines.peek()):
            grid = read_gct(lines, reading)
        elif is_series_matrix(lines.peek()):
            grid = read_series_matrix(lines, reading)
        else:
            grid = read_text(lines, reading, samples)
            measure = None if files.format_suffix(path) in WORKBOOKS else reading.layer
            grid = choose_value_column(grid, path, measure) or with_one_measure(grid, measure)
    return replace(grid, notices=(*notices, *grid.notices))
