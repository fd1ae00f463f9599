"""Loaded by each worker of a local cluster as it starts."""

import signal


def dask_setup(worker: object) -> None:
    """Leave Ctrl-C to the client, which closes its workers. Each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
