"""Makes a cohort of a table: turns it the right way, and sets aside what is not expression."""

from dataclasses import replace

import numpy as np

from tumordask.io.cells import folded
from tumordask.io.headings import describes_genes, describes_samples, heads_genes, is_summary
from tumordask.io.matrix.codes import with_codes_missing
from tumordask.io.matrix.grid import Grid
from tumordask.io.matrix.orientation import decide_orientation
from tumordask.io.matrix.strays import annotations_among, descriptions_among
from tumordask.io.memory import make_cohort
from tumordask.io.typed import as_annotations
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed, quoted


def assemble(grid: Grid, reading: Reading, samples: list[str], genes: list[str]) -> Cohort:
    """`samples` and `genes` are ids that are known from elsewhere."""
    named, grid = reading.named_annotations, with_codes_missing(grid)
    genes_are_rows, stated = decide_orientation(grid, reading.orientation, samples, genes, named)
    by_gene = _without_summaries(grid if genes_are_rows else grid.transposed())
    by_gene = _with_numeric_annotations(by_gene, named)
    by_sample = _without_descriptions(_without_summaries(by_gene.transposed()))
    if not grid.gene_format:  # a format says itself what is data
        sure = {*reading.expression_columns, *samples, *genes}
        by_sample = _without_strays(by_sample, sure)
    by_sample = _with_every_gene_named(by_sample.transposed()).transposed()
    _check_named(by_sample, reading.annotation_columns)
    by_sample = with_codes_missing(by_sample)  # again: ids or days may have hidden a code
    ids = _sample_ids(by_sample)
    cohort = make_cohort(
        np.ascontiguousarray(by_sample.values),
        ids,
        by_sample.columns,
        as_annotations(by_sample.row_notes, ids),
    )
    rows_were = "genes" if genes_are_rows else "samples"
    cohort = replace(cohort, named_samples=by_sample.rows is not None, rows_were=rows_were)
    return cohort.noting(stated, *by_sample.notices)


def _without_strays(by_sample: Grid, sure: set[str]) -> Grid:
    """Set aside the numbers that are no expression, though their names do not say so."""
    advice = "If that is wrong, name them in --expression-columns."
    samples, genes = by_sample.rows or [], by_sample.columns or []
    if not by_sample.values.size:
        return by_sample
    if rows := descriptions_among(samples, by_sample.values, sure):
        names = listed((samples[row] for row in rows), 12)
        text = f"Left out as descriptions of genes, being unlike the samples: {names}. {advice}"
        by_sample = by_sample.without_rows(rows).noting(text, warning=True)
    if rows := annotations_among(genes, by_sample.values.T, sure):
        names = listed((genes[row] for row in rows), 12)
        text = f"Read as annotations of samples, being unlike the genes: {names}. {advice}"
        by_sample = _moved_to_notes(by_sample.transposed(), rows).transposed().noting(text, True)
    return by_sample


def _without_summaries(grid: Grid) -> Grid:
    rows = {at: name for at, name in enumerate(grid.rows or []) if is_summary(name)}
    if not rows:
        return grid
    text = f"Left out as summaries of other values: {listed(rows.values())}."
    return grid.without_rows(list(rows)).noting(text)


def _with_numeric_annotations(by_gene: Grid, named: tuple[str, ...]) -> Grid:
    """Move rows such as "age" from the genes to the annotations."""
    rows = [at for at, name in enumerate(by_gene.rows or []) if describes_samples(name, named)]
    grid = _moved_to_notes(by_gene, rows)
    text = f"Read as annotations of samples: {listed(grid.column_notes, 12)}."
    return grid.noting(text) if grid.column_notes else grid


def _moved_to_notes(by_gene: Grid, rows: list[int]) -> Grid:
    names = by_gene.rows or []
    notes = by_gene.column_notes | {
        names[at].strip(): [np.format_float_positional(x, trim="-") for x in by_gene.values[at]]
        for at in rows
    }
    return replace(by_gene.without_rows(rows), column_notes=notes)


def _with_every_gene_named(by_gene: Grid) -> Grid:
    """Give a gene without a symbol its other id, as cBioPortal has one, or else its number."""
    if by_gene.rows is None:
        return by_gene
    genes = [name.strip() for name in by_gene.rows]
    nameless = [at for at, name in enumerate(genes) if name in ("", "NA")]
    spare = next((cells for name, cells in by_gene.row_notes.items() if heads_genes(name)), None)
    for at in nameless:
        other = spare[at].strip() if spare else ""
        genes[at] = f"unnamed_{at + 1}" if other in ("", "NA", "0") else other
    text = f"{counted(len(nameless), 'gene')} had no name: {listed(genes[at] for at in nameless)}."
    named = replace(by_gene, rows=genes)
    return named.noting(text) if nameless else named


def _without_descriptions(by_sample: Grid) -> Grid:
    """Leave out what describes genes, such as their length in a transposed table."""
    names = enumerate(by_sample.rows or [])
    rows = {at: name for at, name in names if describes_genes(name) or heads_genes(name)}
    if not (left_out := [*by_sample.column_notes, *rows.values()]):
        return by_sample
    text = f"Left out as descriptions of genes: {listed(left_out, 12)}."
    return by_sample.without_rows(list(rows)).noting(text)


def _check_named(by_sample: Grid, named: tuple[str, ...]) -> None:
    found = set(map(folded, [*by_sample.row_notes, *by_sample.column_notes]))
    if absent := [name for name in named if folded(name) not in found]:
        raise InputError(f"it has no row or column {listed(absent)}.")
    if not by_sample.values.size:
        raise InputError("it holds annotations and summaries, but no expression values.")


def _sample_ids(by_sample: Grid) -> list[str]:
    if by_sample.rows is None:
        return [f"sample_{number}" for number in range(1, len(by_sample.values) + 1)]
    for at, name in enumerate(by_sample.rows):
        if not name.strip():
            after = f", after {quoted(by_sample.rows[at - 1])}," if at else ""
            raise InputError(f"sample number {at + 1}{after} has values, but no id.")
    return [name.strip() for name in by_sample.rows]
