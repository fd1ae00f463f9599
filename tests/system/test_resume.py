"""Clients that are killed, and started again."""

import re
import signal

import pytest

from tests.running.datasets import bits, snapshot
from tests.system.processes import checkpoints, one_message
from tumordask import InputError, load

pytestmark = pytest.mark.system
ENDINGS = pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=lambda s: s.name)


def end(process, ending):
    process.send(ending)
    assert process.wait(30) == (130 if ending == signal.SIGINT else -signal.SIGKILL)
    assert "Traceback" not in process.stderr


@ENDINGS
def test_a_run_goes_on_from_its_members(processes, cluster, long, tmp_path, ending):
    cluster.add_workers(1)
    first = processes.tumordask(*long.words, "-o", tmp_path, "--scheduler", cluster.address)
    first.until(lambda: len(checkpoints(tmp_path)) > 2, "some members were done")
    end(first, ending)
    with pytest.raises(InputError, match="has not finished"):
        load(tmp_path)
    second = processes.tumordask(*long.words, "-o", tmp_path).succeeds()  # on threads this time
    assert re.search(r"Resuming cohort members: [1-9]\d* of", second.stderr)
    assert bits(tmp_path) == long.bits
    assert sorted(path.name for path in (tmp_path / "run.zarr").iterdir()) == [
        "result",
        "zarr.json",
    ]


def test_a_second_run_is_turned_away_and_another_seed_starts_afresh(processes, long, tmp_path):
    first = processes.tumordask(*long.words, "-o", tmp_path, environment={"DASK_NUM_WORKERS": "1"})
    first.until(lambda: len(checkpoints(tmp_path)) > 1, "some members were done")
    first.send(signal.SIGSTOP)
    assert "Another run is writing" in one_message(
        processes.tumordask(*long.words, "-o", tmp_path), 2
    )
    first.kill()
    other = processes.tumordask(*long.words, "-o", tmp_path, "--seed", 1)
    other.until_it_says("cohort members:")
    assert "Resuming" not in other.stderr


@ENDINGS
def test_a_batch_leaves_finished_datasets_alone(processes, many, tmp_path, ending):
    words = ("batch", many.manifest, "-o", tmp_path, "--workers", 1)
    first = processes.tumordask(*words)
    first.until(lambda: first.stderr.count(": finished") > 1, "two datasets were done")
    end(first, ending)
    done = re.findall(r"(\S+): finished", first.stderr)
    before = [snapshot(tmp_path / name) for name in done]
    assert "unfinished" in (tmp_path / "summary.csv").read_text()
    processes.tumordask(*words).succeeds()
    assert [snapshot(tmp_path / name) for name in done] == before
    assert {name: bits(tmp_path / name) for name in many.bits} == many.bits
    assert not list(tmp_path.rglob("*unfinished"))
