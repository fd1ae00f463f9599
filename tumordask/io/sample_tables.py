"""Tables with a row for each sample or patient, and how their rows meet a cohort's samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tumordask.io.cells import folded, is_text
from tumordask.io.files import PARQUET, Lines, format_suffix, open_text
from tumordask.io.formats.geo import is_series_matrix, read_samples
from tumordask.io.headings import (
    describes_samples,
    heads_ids,
    heads_patients,
    heads_rows,
    heads_samples,
)
from tumordask.io.ids import match_ids, no_match
from tumordask.io.patients import patient_column, patients_of
from tumordask.io.tables import is_numbering, read_table, with_header, without_header
from tumordask.io.workbook import WORKBOOKS
from tumordask.values.errors import InputError
from tumordask.values.wording import listed, quoted

_ID_COLUMNS = 4  # ids without a telling heading are looked for this far from the left
_FAR_COLUMNS = 300  # and this far before a table is refused


@dataclass(frozen=True, eq=False)
class SampleTable:
    path: Path
    cells: pd.DataFrame  # text, with the header as its first row if it has one

    @classmethod
    def read(cls, path: Path) -> SampleTable:
        """Read a table, or what a GEO series matrix says of its samples."""
        if format_suffix(path) not in (*PARQUET, *WORKBOOKS):
            with open_text(path) as text:
                if is_series_matrix((lines := Lines(text)).peek()):
                    notes = read_samples(lines)
                    rows = [list(notes), *zip(*notes.values(), strict=True)]
                    return cls(path, pd.DataFrame(rows, dtype=object))
        return cls(path, read_table(path, header=False))

    @property
    def possible_ids(self) -> list[str]:
        """The cells that may be ids, before there is a cohort to match them with."""
        headed = [at for at, name in enumerate(self.cells.iloc[0]) if heads_rows(name)]
        return self.cells.iloc[:, [0, *headed]].to_numpy().ravel().tolist()

    def with_names(self, samples: Sequence[str]) -> pd.DataFrame:
        """Return the rows below the header. Without one, columns are named by their place."""
        cells = _with_samples_as_rows(self.cells, samples)
        first, rest = cells.iloc[0].tolist(), cells.iloc[1:]
        recurs = any((rest[column] == cell).any() for column, cell in enumerate(first) if cell)
        matches = _count_matches(first[:_ID_COLUMNS], samples) > 0
        is_headed = heads_ids(first[0]) or any(map(heads_rows, first))
        is_header = not first[0] or not (matches or (recurs and not is_headed))
        table = with_header(cells) if is_header else without_header(cells)
        if table.empty:
            raise InputError(f"{self.path.name} has a header, but no rows.")
        return table


def _with_samples_as_rows(cells: pd.DataFrame, samples: Sequence[str]) -> pd.DataFrame:
    """Turn a table that has a column for each sample, as an expression table has."""
    across, down = cells.iloc[0].tolist(), cells.iloc[:, 0].tolist()
    half = len(samples) // 2
    is_wide = len(set(across)) == len(across) > max(_ID_COLUMNS, half)
    if is_wide and _count_matches(samples, across) > max(half, _count_matches(samples, down)):
        return cells.T.set_axis(range(len(down)), axis=1)
    return cells


def _count_matches(wanted: Sequence[str], known: Sequence[str]) -> int:
    return int((match_ids(wanted, known).positions >= 0).sum())


def join_key(
    table: pd.DataFrame, source: str, samples: list[str], annotations: pd.DataFrame
) -> tuple[str, list[str]]:
    """Return the table's column of ids and, if those are of patients, each sample's patient."""
    key, count = _id_column(table, samples)
    if not count and patient_column(annotations):
        patients = patients_of(samples, annotations)
        patient_key, patient_count = _id_column(table, patients)
        if patient_count:
            return patient_key, patients
    if count:
        return key, []
    if far := _far_id_column(table, samples):
        return far, []
    raise no_match(source, table[key].tolist(), samples)


def _id_column(table: pd.DataFrame, ids: Sequence[str]) -> tuple[str, int]:
    """Return the column that matches the most of `ids`, and how many. A heading breaks ties."""
    names = list(table.columns)
    by_sample = [name for name in names if heads_samples(name)]
    near = [name for name in names[:_ID_COLUMNS] if _may_hold_ids(table[name], name == names[0])]
    near.sort(key=lambda name: not heads_ids(name) or is_numbering(table[name]))
    others = [*filter(heads_patients, names), *near, *{"description"} & {*names}]
    best = (by_sample or names)[0], 0
    for candidates in (by_sample, _beside_row_numbers(table, ids), others):
        for name in dict.fromkeys(candidates):
            count = _count_matches(ids, table[name].tolist())
            best = (name, count) if count > best[1] else best
            if count == len(ids):
                break
        if best[1]:
            break
    return best


def _may_hold_ids(column: pd.Series, is_first: bool) -> bool:
    """Rule out ages and numbered classes, which match numbered samples by chance."""
    if any(map(is_text, column)):
        return True
    if describes_samples(name := str(column.name)):
        return False
    return is_first or heads_ids(name) or column[column != ""].is_unique


def _far_id_column(table: pd.DataFrame, samples: list[str]) -> str | None:
    """Find ids deep in a table, where GDC, SRA and ArrayExpress have them. Most must match."""
    counts = {}
    for name, column in table.iloc[:, _ID_COLUMNS:_FAR_COLUMNS].items():
        cells = column.unique().tolist()
        if any(map(is_text, cells[:20])) and 10 * len(cells) > min(len(table), len(samples)):
            counts[str(name)] = _count_matches(samples, list(filter(is_text, cells)))
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best and 2 * counts[best] > min(len(table), len(samples)) else None


def _beside_row_numbers(table: pd.DataFrame, ids: Sequence[str]) -> list[str]:
    """Find ids after R's or pandas' row numbers, which can match numbered samples even better."""
    if table.shape[1] < 3 or not is_numbering(table.iloc[:, 0]):
        return []
    return [
        name
        for name, cells in table.iloc[:, 1:_ID_COLUMNS].items()
        if cells.is_unique
        and not describes_samples(name)
        and 2 * _count_matches(cells.tolist(), ids) > min(len(cells), len(ids))
    ]


def column_named(name: str, columns: Sequence[str], where: str) -> str:
    """Find a column as the user typed it, whatever the case and punctuation."""
    alike = [each for each in columns if each == name] or [
        each for each in columns if folded(each) == folded(name)
    ]
    if len(alike) != 1:
        among = listed(alike or columns, 30) or "none"
        problem = "more than one column like" if alike else "no column"
        raise InputError(f"There is {problem} {quoted(name)} in {where}. The columns: {among}.")
    return alike[0]
