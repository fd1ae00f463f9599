"""Chooses where tasks run. `distributed` is imported only when there is a cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tumordask.runtime.machine import PROCESS_BYTES, allotted_cpus, allotted_memory
from tumordask.runtime.runner import Monitor, Runner
from tumordask.runtime.threads import Threads
from tumordask.values.errors import InputError
from tumordask.values.running import Running


@contextmanager
def open_runner(running: Running, monitor: Monitor, client: Any = None) -> Iterator[Runner]:
    """Use `client` or the scheduler, else a local cluster if one is asked for, else threads."""
    target = running.scheduler if client is None else client
    if target is not None and running.workers:
        raise InputError("Both workers and a scheduler are given, but only one can be used.")
    if target is None and not (running.workers or running.performance_report):
        yield Threads()
        return
    from tumordask.runtime.clients import given_client, local_client, recording
    from tumordask.runtime.cluster import Cluster

    with ExitStack() as stack:
        if target is None:
            workers = _affordable(running.workers) if running.workers else most_workers()
            client = stack.enter_context(local_client(workers, running.dashboard_port))
        else:
            client = stack.enter_context(given_client(target))
        monitor.say(f"Dashboard: {client.dashboard_link}")
        if running.performance_report:
            stack.enter_context(recording(client, running.performance_report))
        cluster = Cluster(client, monitor)
        stack.callback(cluster.stop)
        yield cluster


def most_workers() -> int:
    """Return the worker processes for which there are CPUs, and memory with room for data."""
    return max(1, min(allotted_cpus(), allotted_memory() // (6 * PROCESS_BYTES)))


def _affordable(workers: int) -> int:
    most = allotted_memory() // PROCESS_BYTES
    if workers > most:
        raise InputError(
            f"workers is {workers}, which needs about {workers * PROCESS_BYTES / 2**30:.1f} GiB, "
            f"but this machine allows {allotted_memory() / 2**30:.1f} GiB: at most {most}."
        )
    return workers
