"""Write the report of a finished run, with its tables and figures, or the index of a batch."""

import io
from collections.abc import Iterable, Mapping
from os import PathLike

import pandas as pd

from tumordask.analysis.findings import Findings
from tumordask.analysis.findings import check_reporting as check_reporting
from tumordask.io.location import Location
from tumordask.io.tables import write_table
from tumordask.values.notice import Notice
from tumordask.values.reporting import FIGURE_FORMATS, Reporting
from tumordask.values.result import Result

REPORT = "report.html"
Folder = str | PathLike[str] | Location


def write_report(
    result: Result, folder: Folder, reporting: Reporting | None = None
) -> tuple[Notice, ...]:
    """Write report.html, tables/ and figures/, and return what the analyses have to say.

    Everything is made before anything is written, so a refusal leaves an earlier report whole.
    """
    from tumordask.report.catalogue import FIGURES, TABLES, make_all  # loads matplotlib
    from tumordask.report.page import render_report

    findings, place = Findings(result, reporting or Reporting()), Location.of(str(folder))
    tables, figures = make_all(TABLES, findings), make_all(FIGURES, findings)
    drawings = {name: figure.encoded("svg") for name, figure in figures.items()}
    page = render_report(findings, tables, drawings)
    kind = findings.reporting.figure_format
    files = {
        f"{name}.{kind}": drawings[name] if kind == "svg" else figure.encoded(kind)
        for name, figure in figures.items()
    }
    _replace(
        place / "figures", files, (f"{name}.{each}" for name in FIGURES for each in FIGURE_FORMATS)
    )
    files = {f"{name}.csv": _csv(table) for name, table in tables.items()}
    _replace(place / "tables", files, (f"{name}.csv" for name in TABLES))
    (place / REPORT).write(page.encode(errors="replace"))
    return findings.notices


def write_batch_index(summary: pd.DataFrame, folder: Folder) -> None:
    """Write report.html for a batch: a row of `summary` for each dataset, linked by its `name`."""
    from tumordask.report.page import render_index

    place = Location.of(str(folder))
    reported = {name for name in summary["name"] if (place / str(name) / REPORT).exists()}
    (place / REPORT).write(render_index(summary, reported).encode(errors="replace"))


def _csv(table: pd.DataFrame) -> bytes:
    stream = io.StringIO()
    write_table(table, stream)
    return stream.getvalue().encode(errors="replace")


def _replace(folder: Location, files: Mapping[str, bytes], ours: Iterable[str]) -> None:
    """Write `files`, and remove those of an earlier report that this one lacks. Others stay."""
    for name, content in files.items():
        (folder / name).write(content)
    for name in set(ours).intersection(folder.names()).difference(files):
        (folder / name).remove()
