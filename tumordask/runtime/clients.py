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
_CAUSES = {
    "ssl_context": "tls:// needs a certificate, and Dask's configuration names none",
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not from the authority that we trust",
    "SSL": "it refused our certificate, or does not use TLS",
    "ConnectionRefused": "nothing listens there. Check the address, and that the scheduler runs",
    "CommClosed": "it hung up. If it uses TLS, give a tls:// address and a certificate",
    "Timeout": "nothing answers there. Check the address, and any firewall",
}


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


class _OwnClient(Client):
    """A client that is closed by us alone. Dask's finaliser hangs on one that never connected."""

    def __del__(self) -> None:
        pass


def _connect(address: str, security: Any) -> Client:
    is_file = address.endswith(".json")
    if is_file and not Path(address).is_file():
        raise ClusterError(f"There is no scheduler file {address}. Start the scheduler first.")
    where = {"scheduler_file" if is_file else "address": address}
    options = {"timeout": _CONNECT_SECONDS, "set_as_default": False, "security": security}
    try:
        return within(_CONNECT_SECONDS + 3, partial(_OwnClient, **where, **options))
    except Exception as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {_likely_cause(error)}."
        ) from error


def _likely_cause(error: BaseException) -> str:
    """Put in a user's terms what Dask has wrapped in errors of its own."""
    text = f"{error!r} {error.__cause__!r}"
    return next((cause for sign, cause in _CAUSES.items() if sign in text), str(error))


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
