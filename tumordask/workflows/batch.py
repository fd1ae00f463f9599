"""Many datasets in one job."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import pandas as pd

from tumordask.io.location import Location, files_under
from tumordask.io.lock import Lock
from tumordask.io.outputs import check_free, place_files
from tumordask.io.store import UNFINISHED
from tumordask.io.tables import write_table
from tumordask.io.workspace import staging
from tumordask.runtime.choice import most_workers, open_runner
from tumordask.runtime.runner import Monitor, Runner
from tumordask.runtime.threads import Threads
from tumordask.values.errors import TumordaskError
from tumordask.values.faults import ClusterError, StorageError
from tumordask.values.running import Running
from tumordask.values.summary import Summary
from tumordask.workflows.dispatch import Dispatcher
from tumordask.workflows.folder import claim
from tumordask.workflows.manifest import SUMMARY, Row, as_texts, read_manifest
from tumordask.workflows.report import REPORT, write_batch_index

Entry = dict[str, Any]  # a row of the summary
_COLUMNS = ("name", "status", "k", "sizes", "samples", "genes", "preparation", "warnings", "error")
_FEWEST_FOR_PROCESSES = 8  # fewer datasets are done before processes have paid for their start
_MOST_IN_FLIGHT = 512
_SUMMARY_SECONDS = 30


def run_batch(
    manifest: str | os.PathLike[str] | pd.DataFrame,
    output: str | os.PathLike[str],
    *,
    client: Any = None,
    workers: int | None = None,
    performance_report: str | os.PathLike[str] | None = None,
    **defaults: Any,
) -> pd.DataFrame:
    """Run every dataset of a manifest, as `tumordask batch` does.

    A dataset that fails does not stop the others, and one that is already finished is left alone.

    Parameters
    ----------
    manifest : path or DataFrame
        One row a dataset: `name`, `expression`, and any option of `tumordask run`. Paths are
        relative to the manifest's file, or to the working folder for a DataFrame.
    output : path or URL
        The folder that gets summary.csv, report.html and a folder for each dataset.
    client : None, str or distributed.Client
        This machine's threads, a scheduler's address, or a client, which is left open.
    workers : int, optional
        Start this many local processes. A script then needs `if __name__ == "__main__":`.
    performance_report : path, optional
        Where to save Dask's performance report.
    **defaults
        Values for cells that are empty or absent, by column: for instance ``k=3``.

    Returns
    -------
    DataFrame
        What summary.csv holds, in the manifest's order. `status` is "ok" or "failed".
    """
    report = None if performance_report is None else Path(performance_report)
    running = Running(workers=workers, performance_report=report)
    return run_rows(read_manifest(manifest, as_texts(defaults)), output, running, Monitor(), client)


def sized_for(rows: Sequence[Row], running: Running) -> Running:
    """Where no place was chosen, give a large batch processes: reports would queue on threads."""
    workers = min(most_workers(), len(rows))
    if running.workers or running.scheduler or workers < 2 or len(rows) < _FEWEST_FOR_PROCESSES:
        return running
    return replace(running, workers=workers)


def run_rows(
    rows: Sequence[Row],
    output: str | os.PathLike[str],
    running: Running,
    monitor: Monitor,
    client: Any = None,
) -> pd.DataFrame:
    """Run the rows of a manifest into `output`, and return the summary."""
    place = Location.of(output)
    check_free(place, (SUMMARY, REPORT))
    entries = [{"name": row.name, "status": "unfinished"} for row in rows]
    with _locked(place, monitor), open_runner(running, monitor, client) as runner:
        _write_summary(entries, place, monitor)  # so that a kill leaves none from an earlier batch
        written = monotonic()
        run_row = partial(_run_row, Dispatcher(runner), place, monitor)
        monitor.advance("datasets", 0, len(rows))
        try:
            with closing(_overlapping(run_row, rows, runner)) as finishing:
                for done, (index, entry) in enumerate(finishing, 1):
                    entries[index] = entry
                    monitor.advance("datasets", done, len(rows))
                    if monotonic() > written + _SUMMARY_SECONDS:
                        _write_summary(entries, place, monitor)
                        written = monotonic()
        except BaseException:
            with suppress(StorageError):
                _write_summary(entries, place, monitor)
            raise
        return _write_summary(entries, place, monitor)


@contextmanager
def _locked(place: Location, monitor: Monitor) -> Iterator[None]:
    work = place / f".{UNFINISHED}"
    lock = Lock(work, place, monitor.say)
    try:
        yield
    finally:
        with suppress(StorageError):
            lock.release()
        work.remove_if_empty()


def _overlapping(
    run_row: Callable[[Row], Entry], rows: Sequence[Row], runner: Runner
) -> Generator[tuple[int, Entry]]:
    """Keep as many datasets under way as keep the workers busy, and so the client's memory flat."""
    waiting = deque(enumerate(rows))
    running: dict[Future[Entry], int] = {}
    with ThreadPoolExecutor(_MOST_IN_FLIGHT, "tumordask dataset") as pool:
        try:
            while waiting or running:
                wanted = runner.capacity().slots * (1 if isinstance(runner, Threads) else 2)
                while waiting and len(running) < min(wanted, _MOST_IN_FLIGHT):
                    index, row = waiting.popleft()
                    running[pool.submit(run_row, row)] = index
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BaseException:
            runner.stop()
            raise


def _run_row(dispatcher: Dispatcher, place: Location, monitor: Monitor, row: Row) -> Entry:
    cause = row.error
    try:
        if row.job:
            with claim((place / row.name).url, monitor) as folder:
                summary, kept = dispatcher.run(row.job, folder)
            monitor.say(f"{row.name}: {'already finished' if kept else 'finished'}")
            return _entry(row.name, summary)
    except ClusterError, StorageError:  # every other dataset would fail alike
        raise
    except Exception as error:
        named = isinstance(error, TumordaskError)
        cause = str(error) if named else f"{type(error).__name__}: {error}"
    monitor.say(f"{row.name}: failed: {cause}")
    return {"name": row.name, "status": "failed", "error": cause}


def _entry(name: str, summary: Summary) -> Entry:
    return {
        "name": name,
        "status": "ok",
        "k": len(summary.sizes),
        "sizes": "; ".join(f"{cluster}: {size}" for cluster, size in summary.sizes.items()),
        "samples": summary.n_samples,
        "genes": summary.n_genes,
        "preparation": " ".join(summary.preparation),
        "warnings": " ".join(notice.text for notice in summary.notices if notice.warning),
    }


def _write_summary(entries: list[Entry], place: Location, monitor: Monitor) -> pd.DataFrame:
    table = pd.DataFrame(entries, columns=_COLUMNS, dtype=object)
    table = table.astype(dict.fromkeys(("k", "samples", "genes"), "Int64"))
    for column in ("sizes", "preparation", "warnings", "error"):
        table[column] = table[column].where(table[column].notna(), "")
    with staging(place / f".{UNFINISHED}") as stage:
        write_table(table, stage / SUMMARY)
        write_batch_index(table, stage)
        for notice in place_files(files_under(stage), place):
            monitor.say(f"warning: {notice.text}")
    return table
