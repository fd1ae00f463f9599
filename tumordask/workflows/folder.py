"""A run's folder: assignments.csv, the report and run.zarr, which appear together."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tumordask.analysis.calls import assignments
from tumordask.io.location import Location, files_under
from tumordask.io.outputs import all_present, check_free, place_files
from tumordask.io.store import STORE_NAME, is_whole, read_header, summary_in, write_store
from tumordask.io.tables import write_table
from tumordask.io.workspace import Workspace
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.blas import one_blas_thread
from tumordask.runtime.runner import Monitor, Runner
from tumordask.values.reporting import Reporting
from tumordask.values.result import Result
from tumordask.values.summary import Summary
from tumordask.workflows.execute import run_record
from tumordask.workflows.fit import examine
from tumordask.workflows.report import REPORT, write_report

ASSIGNMENTS = "assignments.csv"


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a run is named, reported and recorded."""

    name: str  # for progress and the dashboard
    reporting: Reporting
    fingerprint: str  # the hash of the software, the data and every parameter
    parameters: dict[str, Any]  # to record in the store
    seconds: dict[str, float]  # spent so far, by stage


def fit_and_examine(fit: Callable[[Tasks], Result], tasks: Tasks) -> Result:
    """Return the result with all that a folder holds of it, which is more than a fit gives."""
    with one_blas_thread():
        return examine(fit(tasks), tasks)


def render(recipe: Recipe, result: Result, stage: Path) -> Summary:
    """Write all that a run's folder holds into the empty folder `stage`."""
    clock = Tasks()
    with clock.timed("report"):
        write_table(assignments(result), stage / ASSIGNMENTS)
        summary = Summary.of(result, write_report(result, stage, recipe.reporting))
    result = replace(result, seconds={**recipe.seconds, **result.seconds, **clock.seconds})
    record = run_record(recipe.fingerprint, {**recipe.parameters, "reporting": recipe.reporting})
    write_store(result, summary, record, stage / STORE_NAME)
    return summary


class RunFolder:
    """An output folder that this process alone is writing. Get one from `claim`."""

    def __init__(self, place: Location, workspace: Workspace, monitor: Monitor) -> None:
        self._place, self._workspace, self._monitor = place, workspace, monitor

    def finished(self) -> tuple[str, Summary] | None:
        """Return the fingerprint and the summary of the run that is here, if all of it is."""
        store = self._workspace.store
        header = read_header(store)
        if header is None or not is_whole(store, header) or not all_present(self._place):
            return None
        return header["fingerprint"], summary_in(header)

    def complete(self, recipe: Recipe, fit: Callable[[Tasks], Result], runner: Runner) -> Summary:
        """Fit with checkpoints, going on from any that are here, and publish the result."""
        with self._workspace.checkpoints(recipe.fingerprint) as checkpoints:
            result = fit_and_examine(fit, Tasks(runner, recipe.name, self._monitor, checkpoints))
            return self.publish(lambda stage: render(recipe, result, stage))

    def publish(self, write: Callable[[Path], Summary]) -> Summary:
        """Replace any earlier run with what `write` puts in an empty folder."""
        with self._workspace.staging() as stage:
            summary = write(stage)
            files = files_under(stage)
            outputs = {name: files[name] for name in files if not name.startswith(STORE_NAME)}
            moved = self._workspace.publish(
                stage / STORE_NAME, lambda: place_files(outputs, self._place)
            )
        return replace(summary, notices=summary.notices + moved)


@contextmanager
def claim(output: str | os.PathLike[str], monitor: Monitor) -> Iterator[RunFolder]:
    """Lock a folder for a run. If the run fails at once, a new folder is not left behind."""
    place = Location.of(output)
    check_free(place, (ASSIGNMENTS, REPORT))
    existed = place.exists()
    try:
        with Workspace(place / STORE_NAME, monitor.say) as workspace:
            yield RunFolder(place, workspace, monitor)
    finally:
        if not existed:
            place.remove_if_empty()
