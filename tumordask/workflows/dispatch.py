"""Runs one dataset of a batch where it costs the client least.

Most of a small dataset's time goes on reading and on the report, so a worker does all of it and
returns the files. A long one is led from the client, which spreads its members and keeps them.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tumordask.io.location import files_under
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.machine import allotted_memory
from tumordask.runtime.runner import Runner, Step
from tumordask.values.faults import reporting_faults
from tumordask.values.job import Job
from tumordask.values.result import Result
from tumordask.values.summary import Summary
from tumordask.workflows.execute import Fitting
from tumordask.workflows.folder import Recipe, RunFolder, fit_and_examine, render
from tumordask.workflows.memory import project_memory
from tumordask.workflows.provenance import files_named_in, software_hash
from tumordask.workflows.run import plan_job

LONG_RUN = 500_000  # samples times members: seconds of work, which are worth keeping
_BYTES_PER_FILE_BYTE = 10  # a generous guess at what a compressed file takes to read and fit
_MOST_ON_CLIENT = 8

Plan = tuple[Recipe, Fitting]
Stamps = list[tuple[str, int, int]]
Rendered = tuple[Summary, dict[str, bytes]]


class _Unchanged(Exception):
    """The folder holds this very run."""


class _NeedsClient(Exception):
    """The worker does not see the client's files, or the dataset is too much for one task."""


class Dispatcher:
    """Runs jobs for any number of threads at once, within the client's memory."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._total = self._free = allotted_memory() // 2
        self._freed = threading.Condition()

    def run(self, job: Job, folder: RunFolder) -> tuple[Summary, bool]:
        """Return the summary of the job's run, and whether the folder held it already."""
        earlier, summary = folder.finished() or ("", None)
        try:
            return self._run_anew(job, folder, earlier), False
        except _Unchanged:
            assert summary is not None
            return summary, True

    def _run_anew(self, job: Job, folder: RunFolder, earlier: str) -> Summary:
        stamps, capacity = _stamps(job), self._runner.capacity()
        share = capacity.memory // capacity.threads
        guess = _BYTES_PER_FILE_BYTE * sum(size for _, size, _ in stamps)
        if guess < share:
            read = partial(_read, stamps, software_hash(), earlier, share)
            with suppress(_NeedsClient):
                return self._on_worker(folder, job.name, job, ("read", read))
        with self._reserving(guess):
            plan = _plan_unless(earlier, job, software_hash())
            if _is_one_task(plan[1], share) and not files_named_in(job.preparing):
                return self._on_worker(folder, job.name, plan)
            return folder.complete(*plan, self._runner)

    def _on_worker(self, folder: RunFolder, name: str, start: Job | Plan, *first: Step) -> Summary:
        steps = [*first, ("fit", _fit), ("report", _render)]
        return folder.publish(partial(_unpack, self._runner.chain(name, steps, start)))

    @contextmanager
    def _reserving(self, guess: int) -> Iterator[None]:
        size = min(max(guess, self._total // _MOST_ON_CLIENT), self._total)
        with self._freed:
            self._freed.wait_for(lambda: self._free >= size)
            self._free -= size
        try:
            self._runner.capacity()  # raises if the batch was stopped in the meantime
            yield
        finally:
            with self._freed:
                self._free += size
                self._freed.notify_all()


def _stamps(job: Job) -> Stamps:
    """Return the size and time of each input file, which tell whether two machines share them."""
    paths = [job.expression, *files_named_in(job.reading, job.preparing)]
    stamps = []
    with suppress(OSError):  # reading will name the cause
        for file in (file for path in paths for file in files_under(path).values()):
            stamps.append((str(file), file.stat().st_size, file.stat().st_mtime_ns))
    return stamps


def _read(stamps: Stamps, software: str, earlier: str, memory: int, job: Job) -> Plan:
    if _stamps(job) != stamps:
        raise _NeedsClient
    plan = _plan_unless(earlier, job, software)
    if not _is_one_task(plan[1], memory):
        raise _NeedsClient
    return plan


def _plan_unless(earlier: str, job: Job, software: str) -> Plan:
    recipe, fitting = plan_job(job, software)
    if recipe.fingerprint == earlier:
        raise _Unchanged
    return recipe, fitting


def _is_one_task(fitting: Fitting, memory: int) -> bool:
    cohort, settings = fitting.cohort, fitting.settings
    need = project_memory(cohort, settings, fitting.preparing)
    return len(cohort.samples) * settings.n_members <= LONG_RUN and 2 * need < memory


def _fit(plan: Plan) -> tuple[Recipe, Result]:
    recipe, fitting = plan
    return recipe, fit_and_examine(fitting, Tasks())


def _render(fitted: tuple[Recipe, Result]) -> Rendered:
    with reporting_faults("a worker's temporary folder"), TemporaryDirectory() as name:
        summary = render(*fitted, Path(name))
        return summary, {key: path.read_bytes() for key, path in files_under(Path(name)).items()}


def _unpack(rendered: Rendered, stage: Path) -> Summary:
    summary, files = rendered
    for name, content in files.items():
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).write_bytes(content)
    return summary
