"""Attaches clinical tables to a cohort's samples, directly or through their patients."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from tumordask.io.cells import is_unknown
from tumordask.io.headings import heads_samples
from tumordask.io.ids import match_ids
from tumordask.io.patients import patient_column
from tumordask.io.sample_tables import SampleTable, join_key
from tumordask.io.tables import distinct_names
from tumordask.io.typed import as_annotations
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed

_CBIOPORTAL = re.compile(r"data_clinical_(sample|patient)s?\.txt(\.gz)?")


def read_annotations(
    paths: Sequence[Path], samples: list[str], present: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[Notice]]:
    """Return the annotations in `paths`, after those already `present`, one row a sample."""
    return attach_tables(load_tables(paths), samples, present)


def load_tables(paths: Sequence[Path]) -> list[SampleTable]:
    """Read the files. cBioPortal's table of samples brings that of patients, and the reverse."""
    every = {path.resolve(): path for path in paths}
    for path in paths:
        if _CBIOPORTAL.fullmatch(path.name) and path.is_file():
            siblings = (p for p in sorted(path.parent.iterdir()) if _CBIOPORTAL.fullmatch(p.name))
            every |= {sibling.resolve(): sibling for sibling in siblings}
    return list(map(SampleTable.read, every.values()))


def attach_tables(
    tables: Sequence[SampleTable], samples: list[str], present: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[Notice]]:
    annotations = as_annotations({}, samples) if present is None else present
    named = [(table.path.name, table.with_names(samples)) for table in tables]
    notices: list[Notice] = []
    # Tables of samples come first: they say which patient each sample is of.
    for source, table in sorted(named, key=lambda each: not any(map(heads_samples, each[1]))):
        added = _rows_for(table, source, samples, annotations, notices)
        annotations = joined(annotations, added)
    return annotations, notices


def joined(annotations: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Add columns. One whose name is taken fills the gaps of its namesake, if they agree."""
    merged, rest = annotations.copy(), []
    for name, column in added.items():
        if (
            name in merged
            and (merged[name].isna() | column.isna() | (merged[name] == column)).all()
        ):
            merged[name] = [
                b if pd.isna(a) else a for a, b in zip(merged[name], column, strict=True)
            ]
        else:
            rest.append(name)
    both = pd.concat([merged, added[rest]], axis=1)
    return both.set_axis(distinct_names(map(str, both.columns)), axis=1)


def _rows_for(
    table: pd.DataFrame,
    source: str,
    samples: list[str],
    annotations: pd.DataFrame,
    notices: list[Notice],
) -> pd.DataFrame:
    key, patients = join_key(table, source, samples, annotations)
    table = _one_row_each(table, key, source, notices)
    match = match_ids(patients or samples, table[key].tolist())
    notices += [_coverage(source, samples, match.positions, table), *match.notices(source)]
    columns = table if patient_column(table[[key]]) else table.drop(columns=key)
    # The place -1, of a sample without a row, finds the empty cell at the end.
    padded = {name: np.append(cells.to_numpy(), "") for name, cells in columns.items()}
    return as_annotations(
        {n: cells[match.positions].tolist() for n, cells in padded.items()}, samples
    )


def _one_row_each(
    table: pd.DataFrame, key: str, source: str, notices: list[Notice]
) -> pd.DataFrame:
    """Merge the rows of one id, as GDC has one for each treatment. What differs is unknown."""
    table = table[table[key] != ""]
    if table[key].is_unique:
        return table
    groups = table.mask(table.map(is_unknown)).groupby(table[key].to_numpy(), sort=False)
    differs = groups.nunique() > 1
    if differs.any(axis=None):
        text = (
            f"In {source}, the rows of {listed(differs.index[differs.any(axis=1)], 3)} disagree on "
            f"{listed(differs.columns[differs.any()], 3)}, which was taken as unknown there."
        )
        notices.append(Notice(text, warning=True))
    return groups.first().astype(object).where(~differs & (groups.count() > 0), "")


def _coverage(
    source: str, samples: list[str], positions: np.ndarray, table: pd.DataFrame
) -> Notice:
    lacking = [samples[row] for row in np.flatnonzero(positions < 0)]
    text = (
        f"{source} annotates {len(samples) - len(lacking):,} of {counted(len(samples), 'sample')}"
    )
    if spare := len(table) - len(np.unique(positions[positions >= 0])):
        text += f", and has {counted(spare, 'row')} for no sample"
    if lacking:
        text += f"; it lacks {listed(lacking, 3)}"
    return Notice(f"{text}.", warning=bool(lacking))
