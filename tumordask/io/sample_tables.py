"""Tables with a row for each sample or patient, and how their rows meet a cohort's samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tumordask.io.cells import folded
from tumordask.io.files import PARQUET, Lines, format_suffix, open_text
from tumordask.io.formats.geo import is_series_matrix, read_samples
from tumordask.io.headings import heads_ids, heads_patients, heads_rows, heads_samples
from tumordask.io.ids import match_ids, no_match
from tumordask.io.patients import patient_column, patients_of
from tumordask.io.tables import read_table, with_header, without_header
from tumordask.io.workbook import WORKBOOKS
from tumordask.values.errors import InputError
from tumordask.values.wording import listed, quoted

_ID_COLUMNS = 4  # ids without a telling heading are looked for this far from the left


@dataclass(frozen=True, eq=False)
class SampleTable:
    path: Path
    cells: pd.DataFrame  # text, with the header as its first row if it has one

    @classmethod
    def read(cls, path: Path) -> "SampleTable":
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
        first, rest = self.cells.iloc[0].tolist(), self.cells.iloc[1:]
        recurs = any((rest[column] == cell).any() for column, cell in enumerate(first) if cell)
        matches = (match_ids(first[:_ID_COLUMNS], samples).positions >= 0).any()
        is_header = not first[0] or not (matches or (recurs and not heads_ids(first[0])))
        table = with_header(self.cells) if is_header else without_header(self.cells)
        if table.empty:
            raise InputError(f"{self.path.name} has a header, but no rows.")
        return table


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
    if not count:
        raise no_match(source, table[key].tolist(), samples)
    return key, []


def _id_column(table: pd.DataFrame, ids: Sequence[str]) -> tuple[str, int]:
    """Return the column that matches the most of `ids`, and how many. A heading breaks ties."""
    names = list(table.columns)
    by_sample = [name for name in names if heads_samples(name)]
    others = [*filter(heads_patients, names), *names[:_ID_COLUMNS], *{"description"} & {*names}]
    best = (by_sample or names)[0], 0
    # A column of row numbers can match numbered samples better than the ids themselves do.
    for candidates in (by_sample, others):
        for name in dict.fromkeys(candidates):
            count = int(np.sum(match_ids(ids, table[name].tolist()).positions >= 0))
            best = (name, count) if count > best[1] else best
            if count == len(ids):
                break
        if best[1]:
            break
    return best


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
