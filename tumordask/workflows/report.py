"""Write the report of a finished run, with its tables and figures, or the index of a batch."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tumordask.analysis.findings import Findings
from tumordask.analysis.findings import check_reporting as check_reporting
from tumordask.io.annotations import read_annotations
from tumordask.io.location import Location, files_under, reporting_faults
from tumordask.io.outputs import place_files
from tumordask.io.patients import patient_column
from tumordask.io.store import load_result, read_header, store_at
from tumordask.io.tables import write_table
from tumordask.io.workspace import Workspace
from tumordask.runtime.blas import one_blas_thread
from tumordask.runtime.runner import Monitor
from tumordask.values.notice import Notice
from tumordask.values.reporting import Reporting
from tumordask.values.result import Result
from tumordask.workflows.fit import examine

REPORT = "report.html"


def write_report(
    result: Result, folder: str | PathLike[str], reporting: Reporting | None = None
) -> tuple[Notice, ...]:
    """Write report.html, tables/ and figures/, and return what the analyses have to say."""
    from tumordask.report.catalogue import FIGURES, TABLES, make_all  # loads matplotlib
    from tumordask.report.page import render_report

    with one_blas_thread():  # so that the page does not depend on the number of cores
        findings = Findings(examine(result), reporting or Reporting())
        tables, figures = make_all(TABLES, findings), make_all(FIGURES, findings)
    drawings = {name: figure.encoded("svg") for name, figure in figures.items()}
    page, kind = render_report(findings, tables, drawings), findings.reporting.figure_format
    with reporting_faults(folder := Path(folder)):
        for part in ("tables", "figures"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            write_table(table, folder / "tables" / f"{name}.csv")
        for name, figure in figures.items():
            content = drawings[name] if kind == "svg" else figure.encoded(kind)
            (folder / "figures" / f"{name}.{kind}").write_bytes(content)
        (folder / REPORT).write_text(page, encoding="utf-8")
    return findings.result.notices[len(result.notices) :] + findings.notices


def rewrite_report(
    folder: str, annotations: Sequence[Path], changes: dict[str, Any]
) -> tuple[Location, tuple[Notice, ...]]:
    """Report on a stored run again, with further annotations and changes to its `Reporting`."""
    result, store = load_result(folder), store_at(folder)
    stored = (read_header(store) or {})["parameters"].get("reporting", {})
    if "survival_event" in changes:  # the stored coding is that of another column
        changes = {"event_values": (), **changes}
    reporting = Reporting(**stored | changes)
    told = len(result.notices)
    result = annotated(result, annotations) if annotations else result
    check_reporting(result.annotations, reporting)
    place = Location(store.url.rpartition("/")[0] or ".")
    with Workspace(store, Monitor().say) as work, work.staging() as stage:
        notices = result.notices[told:] + write_report(result, stage, reporting)
        notices += place_files(files_under(stage), place, keep=["assignments.csv"])
    return place / REPORT, notices


def annotated(result: Result, paths: Sequence[Path]) -> Result:
    """Add the files' columns, in place of any of the same name."""
    stored = result.annotations.set_axis(pd.Index(result.samples, name="sample"))
    patients = patient_column(stored)  # through which a table of patients finds its samples
    added, notices = read_annotations(paths, result.samples, stored[[patients] if patients else []])
    kept = stored.drop(columns=added.columns, errors="ignore")
    return replace(result, annotations=kept.join(added), notices=(*result.notices, *notices))


def write_batch_index(summary: pd.DataFrame, folder: Path) -> None:
    """Write report.html for a batch, from its summary: one row a dataset."""
    from tumordask.report.index import render_index

    with reporting_faults(folder):
        (folder / REPORT).write_text(render_index(summary), encoding="utf-8")
