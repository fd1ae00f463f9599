"""From a stored run to a run's folder with another number of clusters."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from tumordask.io.digest import digest
from tumordask.io.location import Location
from tumordask.io.store import load_result, read_header, store_at
from tumordask.runtime.runner import Monitor
from tumordask.values.errors import InputError
from tumordask.values.reporting import Reporting
from tumordask.values.running import Running
from tumordask.values.summary import Summary
from tumordask.workflows.fit import check_k, recut
from tumordask.workflows.folder import Recipe
from tumordask.workflows.provenance import software_hash
from tumordask.workflows.run import write_run


def recut_run(folder: str, k: int, output: str, running: Running, monitor: Monitor) -> Summary:
    """Cluster the stored values again with `k` clusters. The input files are not needed."""
    result, store = load_result(folder), store_at(folder)
    if _address(store) == _address(store_at(output)):
        raise InputError(f"The output is {output}, which would replace the run. Choose another.")
    settings = replace(result.settings, n_clusters=k)
    check_k(settings, result.prior)
    header = read_header(store) or {}
    parameters = {**header["parameters"], "settings": settings}
    reporting = Reporting(**parameters.get("reporting", {}))
    fingerprint = digest(software_hash(), header["fingerprint"], k)
    plan = Recipe(f"k={k}", reporting, fingerprint, parameters, {}), partial(recut, result, k)
    return write_run(lambda: plan, output, running, monitor)


def _address(store: Location) -> str | Path:
    return Path(store.url).resolve() if store.is_local else store.url
