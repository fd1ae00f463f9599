"""Opens a client on an existing scheduler, or on a local cluster that listens on loopback alone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster, performance_report

from tumordask.runtime.machine import allotted_memory
from tumordask.runtime.watchdog import within
from tumordask.values.errors import InputError
from tumordask.values.faults import ClusterError, reporting_faults

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 3
_LOOPBACK = "127.0.0.1"


@contextmanager
def given_client(target: Any) -> Iterator[Client]:
    """Use a client as it is, or connect to an address, a scheduler file or a cluster object."""
    if isinstance(target, Client):
        if target.status != "running":
            raise ClusterError(f"The Dask client is {target.status}, but must be running.")
        yield target
        return
    address = getattr(target, "scheduler_address", target)
    if not isinstance(address, str | Path):
        raise InputError(f"client is {target!r}, but must be None, an address or a Dask Client.")
    with _quiet_logs():
        client = _connect(str(address), getattr(target, "security", None))
        try:
            yield client
        finally:
            with suppress(TimeoutError, OSError):  # a frozen scheduler never says goodbye
                within(_CLOSE_SECONDS, client.close)


@contextmanager
def local_client(workers: int, dashboard_port: int) -> Iterator[Client]:
    """Start worker processes of one thread each, which share the allotted memory."""
    with (
        _quiet_logs(),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=allotted_memory() // workers,
            host=_LOOPBACK,
            protocol="tcp://",
            dashboard_address=f"{_LOOPBACK}:{dashboard_port}",
            worker_dashboard_address=f"{_LOOPBACK}:0",
            silence_logs=logging.CRITICAL,
            preload=["tumordask.runtime.preload"],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def recording(client: Client, path: Path) -> Iterator[None]:
    """Save Dask's performance report of the block, as a page that needs no network."""
    with reporting_faults(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and b"<title>Dask Performance Report" not in path.read_bytes():
            raise InputError(f"{path} exists, and is not a performance report. Choose another.")
    report = performance_report(str(path), mode="inline")
    with client.as_current():
        report.__enter__()
        yield  # after a fault, asking the scheduler for the report could hang
        with reporting_faults(path):
            report.__exit__(None, None, None)


def _connect(address: str, security: Any) -> Client:
    where = {"scheduler_file" if address.endswith(".json") else "address": address}
    options = {"timeout": _CONNECT_SECONDS, "set_as_default": False, "security": security}
    try:
        return within(_CONNECT_SECONDS + 3, partial(Client, **where, **options))
    except Exception as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address, that the "
            "scheduler runs, and for tls:// this machine's certificate in Dask's configuration."
        ) from error


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Keep Dask's tracebacks about faults, for which we have one message, off the terminal."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    former = [(logger.handlers, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    try:
        yield
    finally:
        for logger, state in zip(loggers, former, strict=True):
            logger.handlers, logger.propagate = state
