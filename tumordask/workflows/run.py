"""From an expression file to a run's folder."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

from tumordask.io.digest import digest
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.values.job import Job
from tumordask.values.result import Result
from tumordask.values.running import Running
from tumordask.values.summary import Summary
from tumordask.workflows.execute import Fitting
from tumordask.workflows.fit import check_k
from tumordask.workflows.folder import Recipe, claim
from tumordask.workflows.inputs import load_inputs
from tumordask.workflows.provenance import software_hash
from tumordask.workflows.report import check_reporting


def plan_job(job: Job, software: str) -> tuple[Recipe, Fitting]:
    """Read and check a job's files. `software` is the client's `software_hash()`."""
    start = time.perf_counter()
    inputs = load_inputs(job.expression, job.reading)
    check_k(job.settings, inputs.prior)
    check_reporting(inputs.cohort.annotations, job.reporting)
    fitting = Fitting(
        inputs.cohort, inputs.prior, job.settings, job.preparing, inputs.prior_columns
    ).hashed()
    parameters = {
        "expression": job.expression,
        "reading": job.reading,
        "preparing": job.preparing,
        "settings": job.settings,
    }
    fingerprint = digest(software, fitting.digest(), job.reporting)
    seconds = {"read": time.perf_counter() - start}
    reporting = replace(job.reporting, title=job.reporting.title or job.name)
    return Recipe(job.name, reporting, fingerprint, parameters, seconds), fitting


def run_job(
    job: Job, output: str | os.PathLike[str], running: Running, monitor: Monitor
) -> Summary:
    """Cluster one dataset into the folder `output`."""
    return write_run(lambda: plan_job(job, software_hash()), output, running, monitor)


def write_run(
    make_plan: Callable[[], tuple[Recipe, Callable[[Tasks], Result]]],
    output: str | os.PathLike[str],
    running: Running,
    monitor: Monitor,
) -> Summary:
    """Fit and write a run in the folder `output`, unless the folder holds it already.

    `make_plan` reads the inputs: after the folder is checked, and before a cluster is started.
    """
    with claim(output, monitor) as folder:
        (recipe, fit), finished = make_plan(), folder.finished()
        if finished and finished[0] == recipe.fingerprint:
            monitor.say(f"{output} already holds this run, and is left as it is.")
            return finished[1]
        if finished:
            monitor.say(f"{output} holds another run, which this one replaces when it finishes.")
        with open_runner(running, monitor) as runner:
            return folder.complete(recipe, fit, runner)
