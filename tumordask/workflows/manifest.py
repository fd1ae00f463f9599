"""The table of a batch's datasets."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from tumordask.io.cells import as_text, folded
from tumordask.io.tables import is_numbering, read_table
from tumordask.values.errors import InputError
from tumordask.values.job import OPTION_GROUPS, Job
from tumordask.values.options import from_text, options_of
from tumordask.values.wording import listed, quoted
from tumordask.workflows.report import REPORT

SUMMARY = "summary.csv"
MAX_NAME_BYTES = 200
_OPTIONS = {o.name: o for group in OPTION_GROUPS.values() for o in options_of(group).values()}
_COLUMNS = ("name", "expression", *_OPTIONS)
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")


@dataclass(frozen=True)
class Row:
    """A dataset: its job, or why the row makes none."""

    name: str
    job: Job | None = None
    error: str = ""


def read_manifest(
    manifest: str | os.PathLike[str] | pd.DataFrame, defaults: Mapping[str, Any]
) -> list[Row]:
    """Read a manifest. `defaults` has, by option, the text for cells that are empty or absent."""
    if isinstance(manifest, pd.DataFrame):
        table, folder = manifest.astype(object).where(manifest.notna(), "").map(as_text), Path()
    else:
        table, folder = read_table(manifest), Path(manifest).parent
    table = _with_known_columns(table)
    _check_names(list(table["name"]))
    # Workers have other working folders, so every path is made absolute.
    base: list[Any] = [from_text(group, defaults, Path.cwd()) for group in OPTION_GROUPS.values()]
    return [_row(cells, folder.absolute(), defaults, base) for cells in table.to_dict("records")]


def as_texts(defaults: Mapping[str, Any]) -> dict[str, str]:
    """Turn options that were given in Python into what would be typed in a manifest."""
    if unknown := [name for name in defaults if name not in _OPTIONS]:
        raise InputError(f"{unknown[0]} is not an option. They are: {', '.join(_OPTIONS)}.")
    return {
        name: ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in defaults.items()
        if value is not None
    }


def _with_known_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Name the columns as the options are named. A misspelt one must not pass in silence."""
    known = {folded(name): name for name in _COLUMNS}
    columns: dict[str, Any] = {}
    for given, cells in table.items():
        key = folded(str(given))
        if key in known and known[key] not in columns:
            columns[known[key]] = cells
        elif key not in _REMARKS and not is_numbering(cells):
            raise _bad_column(str(given), known)
    if missing := [name for name in ("name", "expression") if name not in columns]:
        raise InputError(f"The manifest has no column {missing[0]!r}, only {listed(list(table))}.")
    if table.empty:
        raise InputError("The manifest lists no dataset.")
    return pd.DataFrame(columns)


def _bad_column(given: str, known: dict[str, str]) -> InputError:
    if re.fullmatch(r"column \d+", given):
        return InputError("The manifest has a column without a name. Its header must name each.")
    close = [known[key] for key in get_close_matches(folded(given), known, n=1)]
    advice = f"Is it {close[0]!r}, which it may have once?" if close else "Use 'notes' for remarks."
    return InputError(
        f"The manifest's column {quoted(given)} is not an option. {advice} "
        f"The columns are: {', '.join(_COLUMNS)}."
    )


def _check_names(names: list[str]) -> None:
    # Some filesystems ignore case, and would give two datasets one folder.
    counts = Counter(name.casefold() for name in names if name)
    if repeated := [name for name in dict.fromkeys(names) if counts[name.casefold()] > 1]:
        raise InputError(f"Each dataset needs a name of its own, but {listed(repeated)} recur.")


def _row(cells: dict[Any, str], folder: Path, defaults: Mapping[str, Any], base: list[Any]) -> Row:
    name = cells["name"]
    texts = {key: _option_text(key, cells[key]) for key in cells.keys() & _OPTIONS.keys()}
    try:
        _check_name(name)
        if not cells["expression"]:
            raise InputError("Its expression cell is empty.")
        merged = {**defaults, **{key: text for key, text in texts.items() if text}}
        job = Job.from_text(name, cells["expression"], merged, folder)
        return Row(name, _with_flags_files(job, texts, base))
    except InputError as error:
        return Row(name, error=str(error))


def _with_flags_files(job: Job, texts: dict[str, str], base: list[Any]) -> Job:
    """Take from `base` what a flag gave, since its files are not relative to the manifest."""
    groups = []
    for own, given in zip(job.groups, base, strict=True):
        unset = [field for field, each in options_of(own).items() if not texts.get(each.name)]
        groups.append(replace(own, **{field: getattr(given, field) for field in unset}))
    return Job(job.name, job.expression, *groups)


def _option_text(name: str, cell: str) -> str:
    """Undo what R, pandas and spreadsheets do: NA for empty, 3.0 for 3, and 0,2 for 0.2."""
    if cell in ("NA", "N/A", "n/a", "#N/A", "NaN", "nan"):
        return ""
    parse = _OPTIONS[name].parse
    if name == "k" or parse is int:
        return re.sub(r"[.,]0$", "", cell)
    return cell.replace(",", ".") if parse is float else cell


def _check_name(name: str) -> None:
    """Refuse a name that is not simply that of one new folder within the output."""
    unusable = not name or name.startswith(".") or re.search(r"[/\\:*?\[\]\x00-\x1f]", name)
    if unusable or len(name.encode()) > MAX_NAME_BYTES or name.lower() in (SUMMARY, REPORT):
        raise InputError(
            f"The name {quoted(name)} cannot name a folder. It needs 1 to {MAX_NAME_BYTES} bytes, "
            f"no leading dot and none of / \\ : * ? [ ], and cannot be {SUMMARY} or {REPORT}."
        )
