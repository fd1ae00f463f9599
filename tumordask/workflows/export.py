"""Write the calls and the report of a model that was fitted in Python."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tumordask.analysis.calls import assignments
from tumordask.io.digest import digest
from tumordask.io.location import Location, files_under
from tumordask.io.outputs import check_free, place_files
from tumordask.io.store import load_result, read_header, store_at
from tumordask.io.tables import write_table
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.reporting import Reporting
from tumordask.values.result import Result
from tumordask.workflows import report
from tumordask.workflows.folder import ASSIGNMENTS

Place = str | os.PathLike[str]


def write_report(
    model: Any, folder: Place, *, annotations: Place | Sequence[Place] = (), **options: Any
) -> tuple[Notice, ...]:
    """Write report.html, assignments.csv, tables/ and figures/, as `tumordask run` does.

    Parameters
    ----------
    model : TumorClustering
        Fitted or loaded.
    folder : path or URL
        Your own files there are spared. A folder that holds another run is refused.
    annotations : path or sequence of paths
        Clinical tables, whose columns join those that the cohort had.
    **options
        The fields of `Reporting`, such as ``covariates=["age"]``.

    Returns
    -------
    tuple of Notice
        What the report's analyses have to say, beyond the model's `notices_`.
    """
    result, reporting = getattr(model, "result_", None), Reporting(**options)
    if result is None:
        raise InputError(f"A fitted TumorClustering is needed, but this is {model!r:.60}.")
    told = len(result.notices)
    paths = [annotations] if isinstance(annotations, str | os.PathLike) else annotations
    if paths:
        result = report.annotated(result, [Path(path).expanduser() for path in paths])
    report.check_reporting(result.annotations, reporting)
    place, store = Location.of(folder), store_at(folder)
    if store == place:
        raise InputError(f"{place} is the name of a store. Choose another folder.")
    check_free(place, (ASSIGNMENTS, report.REPORT))
    if read_header(store) and _calls(load_result(folder)) != _calls(result):
        raise InputError(f"{place} holds another run. Choose another folder.")
    with tempfile.TemporaryDirectory() as stage:
        write_table(assignments(result), Path(stage, ASSIGNMENTS))
        notices = result.notices[told:] + report.write_report(result, stage, reporting)
        return notices + place_files(files_under(Path(stage)), place)


def _calls(result: Result) -> str:
    return digest(result.samples, result.cluster_names, result.clustering.membership)
