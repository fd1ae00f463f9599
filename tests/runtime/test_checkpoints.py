import numpy as np
import pytest

from tumordask.io.checkpoints import Checkpoints
from tumordask.io.location import Location
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.threads import Threads


def attempt(folder, fingerprint="same", stop_after=None):
    """Run one stage twice with other data. Return the results, and what had to be computed."""
    computed = []

    def scale(factor, item):
        if len(computed) == stop_after:
            raise KeyboardInterrupt
        computed.append((factor, item))
        return {"a/b": np.full((2, 3), factor * item, order="F"), "item": np.array(item)}

    checkpoints = Checkpoints(Location.of(folder), fingerprint)
    tasks = Tasks(Threads(1), checkpoints=checkpoints)
    try:
        results = [tasks.map("members", scale, factor, range(4)) for factor in (1, 10)]
    except KeyboardInterrupt:
        checkpoints.flush()
        return None, computed
    assert all(each["a/b"].flags.f_contiguous for stage in results for each in stage)
    return [[int(each["a/b"][0, 0]) for each in stage] for stage in results], computed


EXPECTED = [[0, 1, 2, 3], [0, 10, 20, 30]]


@pytest.mark.parametrize("stop_after", [1, 4, 6])
def test_each_task_runs_once_over_two_attempts(tmp_path, stop_after):
    _, first = attempt(tmp_path, stop_after=stop_after)
    results, second = attempt(tmp_path)
    assert results == EXPECTED
    assert len(first + second) == len(set(first + second)) == 8


def test_work_of_another_run_is_not_used(tmp_path):
    attempt(tmp_path, "one", stop_after=6)
    assert len(attempt(tmp_path, "another")[1]) == 8


def test_no_damage_to_a_checkpoint_changes_the_result(tmp_path):
    attempt(tmp_path, stop_after=6)
    (file,) = tmp_path.rglob("*.npz")
    whole, rng = file.read_bytes(), np.random.default_rng(0)
    for position in rng.integers(len(whole), size=150):
        flipped = bytearray(whole)
        flipped[position] ^= 1 << rng.integers(8)
        for content in (flipped, whole[:position]):
            file.write_bytes(content)
            assert attempt(tmp_path)[0] == EXPECTED


def test_a_short_run_writes_nothing(tmp_path):
    attempt(tmp_path)
    assert not list(tmp_path.iterdir())
