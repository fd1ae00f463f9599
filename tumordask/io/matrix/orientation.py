"""Decides whether the rows of a table are genes or samples. Its shape is never evidence."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from tumordask.io.cells import folded
from tumordask.io.headings import (
    describes_genes,
    describes_samples,
    heads_genes,
    heads_patients,
    heads_samples,
    is_among,
    is_gene_id,
    is_sample_id,
    symbol_family,
)
from tumordask.io.matrix.grid import Grid
from tumordask.io.patients import tcga_barcode
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import listed, quoted

_LOOKED_AT = 3000

Verdict = tuple[bool, str]  # whether genes are rows, and why


def decide_orientation(
    grid: Grid, stated: str, samples: Sequence[str], genes: Sequence[str], named: Sequence[str]
) -> tuple[bool, Notice]:
    """Return whether genes are rows, and a notice that says so and why.

    `samples` and `genes` are ids that are known from elsewhere; `named` are annotations.
    """
    if stated != "auto":
        verdict: Verdict | None = stated == "genes", "as asked"
    else:
        verdict = next(_evidence(grid, samples, genes, named), None)
    genes_are_rows, reason = verdict or _guess(grid.values)
    rows, columns = ("Genes", "samples") if genes_are_rows else ("Samples", "genes")
    text = f"{rows} are rows and {columns} are columns, {reason}."
    return genes_are_rows, Notice(text, warning="--orientation" in reason)  # only guesses name it


def _columns_differ_as_genes(values: Array) -> bool:
    """Genes differ in level far more than samples do, unless they have been centred."""
    some = values[:: 1 + len(values) // 100, :: 1 + values.shape[1] // 100]
    if min(some.shape) < 5 or not (some >= 0).any() or (some < 0).any():
        return False
    ranks = pd.DataFrame(pd.Series(some.ravel()).rank().to_numpy().reshape(some.shape))
    total, of_columns, of_rows = ranks.stack().var(), ranks.mean().var(), ranks.T.mean().var()
    return bool(of_columns > 0.5 * total and of_rows < 0.1 * total)


def _guess(values: Array) -> Verdict:
    if _columns_differ_as_genes(values):
        return False, (
            "since the columns differ in level as genes do, but no id confirms it. "
            "If genes are rows, pass --orientation genes"
        )
    return True, (
        "as is usual, but nothing in the file confirms it. If samples are rows, "
        "pass --orientation samples"
    )


def _evidence(
    grid: Grid, samples: Sequence[str], genes: Sequence[str], named: Sequence[str]
) -> Iterator[Verdict]:
    """Yield what speaks for either way, the strongest first."""
    rows, columns = grid.rows or [], grid.columns or []
    if grid.gene_format:
        yield True, f"as in every {grid.gene_format} file"
    # Plain numbers match by chance: Entrez ids start at 1, as numbered samples do.
    yield from _by_known_ids(
        rows, columns, *([i for i in ids if not i.isdigit()] for ids in (samples, genes))
    )
    if abs(lead := _gene_likeness(rows) - _gene_likeness(columns)) >= 0.5:
        yield (
            lead > 0,
            f"judging by the ids (rows {listed(rows[:2])}; columns {listed(columns[:2])})",
        )
    yield from _by_known_ids(rows, columns, samples, genes)
    yield from _by_headings(grid, named)


def _by_known_ids(
    rows: list[str], columns: list[str], samples: Sequence[str], genes: Sequence[str]
) -> Iterator[Verdict]:
    for known, are_genes, source in ((samples, False, "the other files"), (genes, True, "the run")):
        keys = set(map(_key, known))
        in_rows, in_columns = (
            len(keys.intersection(map(_key, ids))) if keys else 0 for ids in (rows, columns)
        )
        if max(in_rows, in_columns) > 2 * min(in_rows, in_columns):
            yield (in_rows > in_columns) == are_genes, f"since that matches the ids of {source}"


def _key(name: str) -> str:
    """Blur an id enough to find the side that it is on, whatever damage it has had."""
    barcode = tcga_barcode(name)
    return barcode.patient if barcode else re.sub(r"^x?0*(?=\d)", "", folded(name))


def _gene_likeness(ids: list[str]) -> float:
    """Score ids from -1, surely samples, to 1, surely genes."""
    some = [name.strip() for name in ids[:: 1 + len(ids) // _LOOKED_AT]]
    if len(set(filter(None, map(symbol_family, some)))) >= 3:
        return 1.0
    votes = [is_gene_id(name) - is_sample_id(name) for name in some[:300]]
    return sum(votes) / max(len(votes), 1)


def _ends(names: list[str]) -> list[str]:
    return names[:30] + names[30:][-30:]


def _by_headings(grid: Grid, named: Sequence[str]) -> Iterator[Verdict]:
    beside = [*grid.row_notes, *_ends(grid.columns or [])]
    above = [*grid.column_notes, *_ends(grid.rows or [])]
    clues = [
        *((False, name) for name in beside if is_among(name, named)),
        *((True, name) for name in above if is_among(name, named)),
        *((True, name) for name in [grid.corner] if heads_genes(name)),
        *((False, name) for name in beside if describes_samples(name)),
        *((True, name) for name in above if describes_samples(name)),
        *((False, name) for name in [grid.corner] if heads_samples(name) or heads_patients(name)),
        *((True, name) for name in beside if describes_genes(name) or heads_genes(name)),
    ]
    for genes_are_rows, name in clues:
        # Xena writes "sample" above its genes, meaning the header.
        if not genes_are_rows and name == grid.corner and _columns_differ_as_genes(grid.values.T):
            raise InputError(
                f"its rows are headed {quoted(name)}, but differ in level as genes do. "
                "Say what the rows are with --orientation genes or --orientation samples."
            )
        reason = f"judging by the heading {quoted(name)}"
        if name == grid.corner == "sample" and (grid.values[:100] < 0).any():  # levels cannot tell
            reason += ", which Xena also writes above genes. If so, pass --orientation genes"
        yield genes_are_rows, reason
