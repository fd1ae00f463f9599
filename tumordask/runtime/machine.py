"""What this process has been allotted, which may be far less than the machine has."""

import os
from contextlib import suppress
from pathlib import Path

import dask.config
import psutil
from dask.system import cpu_count
from dask.utils import format_bytes

from tumordask.values.errors import InputError

PROCESS_BYTES = 250 * 2**20  # a process with its libraries loaded, before any data
_CGROUP_ROOT = Path("/sys/fs/cgroup")


def allotted_cpus() -> int:
    """Return the CPUs that affinity, the cgroup, SLURM and Dask's `num_workers` all allow."""
    limits = [cpu_count(), os.environ.get("SLURM_CPUS_PER_TASK"), dask.config.get("num_workers", 0)]
    return min(int(limit) for limit in limits if limit)


def allotted_memory() -> int:
    """Return the bytes that the machine, the cgroups and `ulimit` all allow."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits()]
    if psutil.LINUX:
        kinds = (psutil.RLIMIT_AS, psutil.RLIMIT_DATA, psutil.RLIMIT_RSS)
        limits += [psutil.Process().rlimit(kind)[0] for kind in kinds]
    return int(min(limit for limit in limits if limit > 0))


def check_memory(work: str, needed: int, place: str, available: int) -> None:
    """Refuse work that cannot fit."""
    if needed > available:
        raise InputError(
            f"{work} needs about {format_bytes(needed)} of memory, but {place} has "
            f"{format_bytes(available)}. Allot more, or use fewer genes or members."
        )


def _cgroup_limits() -> list[int]:
    """Read the limits of this process's cgroup and of its ancestors, where SLURM puts them."""
    limits = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)  # version 2 names no controller
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for group in (Path(path.lstrip("/")), *Path(path.lstrip("/")).parents):
                with suppress(OSError, ValueError):
                    limits.append(int((_CGROUP_ROOT / controller / group / name).read_text()))
    return limits
