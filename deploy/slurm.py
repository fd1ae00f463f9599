"""Runs one tumordask command on workers that SLURM starts, and cancels them afterwards.

Start it with `start.sh CERTIFICATES slurm`, which sets up TLS. The scheduler and the client run
on this machine. Further settings are read from dask-jobqueue's own configuration.
"""

import argparse
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
from uuid import uuid4

import dask.config
import tls_dask  # noqa: F401  (mends the scheduler, which runs in this process)
from dask.utils import format_bytes, parse_bytes

SUMMARY = __doc__.splitlines()[0]
POLL_SECONDS = 15
LEAST_BYTES_PER_CORE = 2**29


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="start.sh CERTIFICATES slurm", description=SUMMARY)
    add = parser.add_argument
    add("certificates", help=argparse.SUPPRESS)
    add("--jobs", type=positive, default=4, help="jobs to submit (default: 4)")
    add("--cores", type=positive, default=4, help="worker processes in each job (default: 4)")
    add("--memory", default="16GiB", help="for each job, with a unit (default: 16GiB)")
    add("--time", default="04:00:00", help="each job's time limit (default: 04:00:00)")
    add("--partition")
    add("--account")
    add("--host", default=socket.gethostname(), help="this machine, as the nodes reach it")
    add("--dashboard-port", type=int, default=0, help="on loopback (default: any free one)")
    add("--logs", default="slurm-logs", help="folder of the jobs' logs (default: slurm-logs)")
    add("command", nargs=argparse.PARSER, choices=["run", "batch"], help="and its arguments")
    return parser.parse_args(words)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"is {text}, but must be at least 1")
    return int(text)


def job_options(options: argparse.Namespace) -> dict[str, object]:
    """Describe a job whose workers are started by start.sh, as on any other host."""
    start = [str(Path(__file__).resolve().with_name("start.sh")), options.certificates, "worker"]
    prologue = [
        f'export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"',
        # dask-jobqueue writes `PYTHON -m MODULE ADDRESS ...`, of which this drops two words.
        f'start_worker() {{ shift 2; exec {shlex.join(start)} "$@" --nworkers {options.cores}; }}',
    ]
    return {
        "job_name": f"tumordask-{uuid4().hex[:8]}",
        "cores": options.cores,
        "processes": options.cores,
        "memory": options.memory,
        "walltime": options.time,
        "queue": options.partition,
        "account": options.account,
        "log_directory": options.logs,
        "python": "start_worker",
        "job_script_prologue": dask.config.get("jobqueue.slurm.job-script-prologue") + prologue,
    }


def check_memory(options: argparse.Namespace) -> None:
    """Catch a bare number, which is megabytes to SLURM but bytes to Dask."""
    given, least = parse_bytes(options.memory), options.cores * LEAST_BYTES_PER_CORE
    if given < least:
        fail(
            f"--memory is {format_bytes(given)}, but {options.cores} cores need at least "
            f"{format_bytes(least)}. Give it with a unit, such as 16GiB."
        )


def check_host(host: str) -> None:
    """Try it first, since dask-jobqueue hides why a scheduler did not start."""
    try:
        socket.create_server((host, 0)).close()
    except OSError as error:
        fail(f"--host is {host}, but must be a name or IPv4 address of this machine ({error}).")


def check_accepted(script: str) -> None:
    """Ask first, since dask-jobqueue would only log a refusal and then wait for ever."""
    trial = subprocess.run(["sbatch", "--test-only"], input=script, capture_output=True, text=True)
    if trial.returncode:
        fail(f"SLURM refuses the job: {' '.join(trial.stderr.split())}")


def all_ended(cluster: Any) -> bool:
    """Say whether jobs were submitted, and none is left to bring a worker."""
    if cluster.scheduler_info["workers"] or not any(j.job_id for j in cluster.workers.values()):
        return False
    query = ["squeue", "--noheader", "--name", cluster.job_name]
    queue = subprocess.run(query, capture_output=True, text=True)
    return queue.returncode == 0 and not queue.stdout


def supervise(cluster: Any, options: argparse.Namespace) -> int:
    command = ["-m", "tumordask", *options.command, "--scheduler", cluster.scheduler_address]
    with subprocess.Popen([sys.executable, *command]) as client:
        try:
            while not all_ended(cluster):
                with suppress(subprocess.TimeoutExpired):
                    return client.wait(POLL_SECONDS)
            fail(
                f"Every job has ended before the work was done: see {options.logs}/"
                f"{cluster.job_name}-*.err. The same command goes on from the work that was kept.",
                status=1,
            )
        finally:
            client.terminate()  # a run can be stopped at any moment without loss


def unwind_on_signals() -> None:
    """Make a signal close the cluster, so that no job is left behind."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as SIGHUP is under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def fail(message: str, status: int = 2) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)


def main() -> int:
    options = parse(sys.argv[1:])
    if not dask.config.get("distributed.comm.require-encryption", False):
        fail("TLS is not set up. Start this with: start.sh CERTIFICATES slurm ...")
    check_memory(options)
    check_host(options.host)
    if not shutil.which("sbatch"):
        fail("There is no sbatch here. Start this on a machine that can submit jobs.")
    try:
        from dask_jobqueue.slurm import SLURMCluster, SLURMJob
    except ImportError:
        fail('SLURM needs an extra. In the clone of tumordask, run: pip install ".[slurm]"')
    unwind_on_signals()  # after the import, which makes Ctrl-C exit with status 0
    # Out of Ctrl-C's reach: an sbatch that is killed can leave a job whose id nobody knows.
    SLURMJob.submit_command = "setsid --wait sbatch"
    http = f"127.0.0.1:{options.dashboard_port}"
    scheduler = {"host": options.host, "dashboard_address": http}
    cluster = SLURMCluster(protocol="tls://", scheduler_options=scheduler, **job_options(options))
    try:
        check_accepted(cluster.job_script())
        cluster.scale(jobs=options.jobs)
        return supervise(cluster, options)
    finally:
        cluster.shutdown_on_close = False
        with suppress(AssertionError):  # Dask's last step can trip over a job that SLURM refused
            cluster.close()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, RuntimeError) as error:
        fail(f"Cannot start the cluster: {error}")
