"""Fit one cohort on threads or on a cluster, with or without a store."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tumordask.io.digest import digest
from tumordask.io.store import STORE_NAME, load_result, read_header, store_at, write_store
from tumordask.io.workspace import Workspace
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.blas import one_blas_thread
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.result import Result
from tumordask.values.running import Running
from tumordask.values.settings import Settings
from tumordask.values.summary import Summary
from tumordask.workflows import provenance
from tumordask.workflows.fit import fit
from tumordask.workflows.memory import check_fits


@dataclass(frozen=True, eq=False)
class Fitting:
    """All that decides a fit. Call it with `Tasks` to get the result."""

    cohort: Cohort
    prior: Prior
    settings: Settings
    preparing: Preparing
    prior_columns: tuple[str, ...] = ()
    input_hash: str = ""

    def __call__(self, tasks: Tasks) -> Result:
        check_fits(self.cohort, self.settings, self.preparing)
        with one_blas_thread():
            result = fit(
                self.cohort, self.prior, self.settings, self.preparing, tasks, self.prior_columns
            )
        return replace(result, input_hash=self.input_hash)

    def hashed(self) -> Fitting:
        """Return it with `input_hash`, which only a fit that is stored takes the time for."""
        return replace(self, input_hash=provenance.input_hash(self.cohort))

    def digest(self) -> str:
        data = (self.input_hash, self.cohort.annotations, self.prior, self.prior_columns)
        gene_lists = provenance.files_named_in(self.preparing)
        return digest(data, self.settings, provenance.parameters_of(self.preparing), gene_lists)


def fit_cohort(
    cohort: Cohort,
    prior: Prior,
    settings: Settings,
    preparing: Preparing,
    *,
    client: Any = None,
    store: str | os.PathLike[str] | None = None,
) -> Result:
    """Fit a cohort.

    Parameters
    ----------
    client : None, str or distributed.Client
        This machine's threads, a scheduler's address, or a client, which is left open.
    store : None, path or URL
        Where to keep the run: a name that ends in .zarr, or a folder that gets a run.zarr. An
        unfinished fit of the same data and parameters goes on, and a finished one is loaded.
    """
    fitting, monitor = Fitting(cohort, prior, settings, preparing), Monitor()
    if store is not None:
        return _fit_into(store, fitting.hashed(), client, monitor)
    with open_runner(Running(), monitor, client) as runner:
        return fitting(Tasks(runner, monitor=monitor))


def run_record(fingerprint: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Return what a store says about how it was made."""
    plain = provenance.parameters_of(parameters)
    return {**provenance.versions(), "fingerprint": fingerprint, "parameters": plain}


def _fit_into(
    store: str | os.PathLike[str], fitting: Fitting, client: Any, monitor: Monitor
) -> Result:
    fingerprint = digest(provenance.software_hash(), fitting.digest())
    parameters = {"settings": fitting.settings, "preparing": fitting.preparing}
    with Workspace(store_at(store), monitor.say) as workspace:
        if (read_header(workspace.store) or {}).get("fingerprint") == fingerprint:
            with suppress(InputError):  # a damaged store is made again
                return load_result(store)
        with (
            open_runner(Running(), monitor, client) as runner,
            workspace.checkpoints(fingerprint) as checkpoints,
        ):
            result = fitting(Tasks(runner, monitor=monitor, checkpoints=checkpoints))
            with workspace.staging() as stage:
                record = run_record(fingerprint, parameters)
                write_store(result, Summary.of(result), record, stage / STORE_NAME)
                workspace.publish(stage / STORE_NAME)
    return result
