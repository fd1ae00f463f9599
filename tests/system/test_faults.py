"""Workers, schedulers and disks that fail."""

import re
import shutil
import signal
import socket

import dask.config
import pytest

from tests.running.datasets import bits
from tests.runtime import work
from tests.system.processes import LOOPBACK, REPOSITORY, DaskCluster, checkpoints, one_message
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.values.errors import TumordaskError
from tumordask.values.running import Running
from tumordask.values.version import __version__

pytestmark = pytest.mark.system


def test_a_run_waits_for_workers_and_outlives_every_one(processes, cluster, long, tmp_path):
    run = processes.tumordask(*long.words, "-o", tmp_path, "--scheduler", cluster.address)
    run.until_it_says("has no workers yet")
    cluster.add_workers(2)
    run.until(lambda: len(checkpoints(tmp_path)) > 1, "some members were done")
    cluster.kill_workers()
    run.until_it_says("has lost all its workers")
    cluster.add_workers(1)
    run.succeeds()
    assert bits(tmp_path) == long.bits


def test_a_batch_outlives_every_worker(processes, cluster, many, tmp_path):
    cluster.add_workers(1)
    batch = processes.tumordask("batch", many.manifest, "-o", tmp_path, "--scheduler", cluster.file)
    batch.until_it_says(": finished")
    cluster.kill_workers()
    batch.until_it_says("has lost all its workers")
    cluster.add_workers(2)
    batch.succeeds()
    assert {name: bits(tmp_path / name) for name in many.bits} == many.bits


def test_a_task_that_kills_its_worker_ends_in_one_error(monkeypatch):
    monkeypatch.setattr("tumordask.runtime.cluster._ROUNDS", 2)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        open_runner(Running(workers=1), Monitor()) as runner,
    ):
        with pytest.raises(TumordaskError, match="died again and again while running members"):
            Tasks(runner).map("members", work.die, None, [0])
        assert Tasks(runner).map("after", work.divide, 6, [3])[0]["ratio"] == 2


@pytest.mark.parametrize("port", ["closed", "silent"])
def test_an_unreachable_scheduler(processes, short, tmp_path, port):
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        if port == "silent":
            held.listen()
        address = f"tcp://{LOOPBACK}:{held.getsockname()[1]}"
        run = processes.tumordask(*short.words, "-o", tmp_path, "--scheduler", address)
        assert f"Cannot reach a Dask scheduler at {address}" in one_message(run)


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
def test_a_scheduler_lost_in_mid_run(processes, cluster, long, tmp_path, fault):
    cluster.add_workers(1)
    run = processes.tumordask(*long.words, "-o", tmp_path, "--scheduler", cluster.address)
    run.until(lambda: checkpoints(tmp_path), "a checkpoint")
    cluster.scheduler.send(fault)
    assert "Lost the scheduler" in one_message(run)
    assert checkpoints(tmp_path)


def without_the_package(folder):
    (folder / "sitecustomize.py").write_text("import sys\nsys.modules['tumordask'] = None\n")
    return {"PYTHONPATH": str(folder)}


def test_a_worker_without_the_package(processes, short, tmp_path):
    cluster = DaskCluster(processes, environment=without_the_package(tmp_path))
    (worker,) = cluster.add_workers(1)
    run = processes.tumordask(*short.words, "-o", tmp_path / "out", "--scheduler", cluster.address)
    assert "cannot import tumordask" in one_message(run)
    assert worker.popen.poll() is None


def test_the_scheduler_does_not_need_the_package(processes, short, tmp_path):
    cluster = DaskCluster(processes, environment=without_the_package(tmp_path))
    cluster.add_workers(1, environment={"PYTHONPATH": str(REPOSITORY)})
    out = tmp_path / "out"
    processes.tumordask(*short.words, "-o", out, "--scheduler", cluster.address).succeeds()
    assert bits(out) == short.bits


@pytest.mark.parametrize(
    ("version", "fault"), [("0.0.1", "tumordask 0.0.1"), (__version__, "another commit")]
)
def test_a_late_worker_with_other_code_ends_a_batch(
    processes, cluster, many, tmp_path, version, fault
):
    package = shutil.copytree(REPOSITORY / "tumordask", tmp_path / "old" / "tumordask")
    (package / "values" / "version.py").write_text(f'__version__ = "{version}"  # changed\n')
    words = ("batch", many.manifest, "-o", tmp_path / "out", "--scheduler", cluster.address)
    batch = processes.tumordask(*words)
    batch.until_it_says("has no workers yet")
    cluster.add_workers(1, environment={"PYTHONPATH": str(package.parent)})
    assert re.search(f"has {fault}.*, but needs {__version__}", one_message(batch))


def test_a_worker_with_too_little_memory(processes, cluster, short, tmp_path):
    cluster.add_workers(1, "--memory-limit", "200MiB")
    run = processes.tumordask(*short.words, "-o", tmp_path, "--scheduler", cluster.address)
    assert re.search(r"needs about 3\d\d.* MiB.*worker has 200.00 MiB", one_message(run, 2))


@pytest.mark.parametrize("size", ["4k", "200k"])
@pytest.mark.parametrize("command", ["run", "batch"])
def test_a_full_disk(processes, short, many, over_tmpfs, tmp_path, command, size):
    words = short.words if command == "run" else ("batch", many.manifest)
    run = processes.tumordask(*words, "-o", tmp_path, prefix=over_tmpfs(tmp_path, f"size={size}"))
    assert "No space left on device" in one_message(run)
