"""Where a job runs. None of it changes a result."""

from dataclasses import dataclass
from pathlib import Path

from tumordask.values.options import check_integer, option

MAX_WORKERS = 1024


@dataclass(frozen=True)
class Running:
    """Threads, a local cluster or an existing one."""

    workers: int | None = option(
        None, "start a local cluster of this many worker processes", int, metavar="N"
    )
    scheduler: str | None = option(
        None, "use the Dask scheduler at this address, or in this .json file", metavar="ADDRESS"
    )
    dashboard_port: int = option(
        0, "the port of a local cluster's dashboard (default: any free one)", int, metavar="PORT"
    )
    performance_report: Path | None = option(
        None, "save Dask's performance report as this HTML file; implies a cluster", Path
    )

    def __post_init__(self) -> None:
        if self.workers is not None:
            check_integer("workers", self.workers, 1, MAX_WORKERS)
        check_integer("dashboard_port", self.dashboard_port, 0, 65_535)
