import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask.config
import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_limits

from tests.runtime import work
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.blas import one_blas_thread
from tumordask.runtime.machine import allotted_cpus
from tumordask.runtime.runner import run_task
from tumordask.runtime.threads import Threads
from tumordask.values.errors import InputError


def output_of(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_the_order_of_the_items(threads):
    results = Tasks(Threads(threads)).map("stage", work.gram, np.eye(4), range(9))
    assert [each["seed"] for each in results] == list(range(9))


def test_a_task_has_one_blas_thread_and_the_users_setting_returns():
    with threadpool_limits(2):
        inside = Tasks(Threads(2)).map("stage", work.blas_threads, None, range(4))
        assert {count for each in inside for count in each["threads"]} == {1}
        assert set(work.blas_threads()["threads"]) == {2}


def test_any_thread_can_set_the_limit():
    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        assert set(pool.submit(run_task, work.blas_threads).result()["threads"]) == {1}
        assert set(work.blas_threads()["threads"]) == {2}


def test_the_limit_holds_until_the_last_of_overlapping_blocks_ends():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert set(work.blas_threads()["threads"]) == {1}
        second.__exit__(None, None, None)
        assert set(work.blas_threads()["threads"]) == {2}


def test_tasks_within_a_task_start_no_threads():
    results = Tasks(Threads(2)).map("outer", work.nested, None, range(2))
    assert all(each["inline"].all() for each in results)


def test_a_failed_task_fails_the_stage():
    with pytest.raises(InputError, match="sample S7"):
        Tasks(Threads(2)).map("stage", work.refuse_third, "S7", range(6))


def test_no_thread_outlives_a_stage():
    before = set(threading.enumerate())
    Tasks(Threads(3)).map("stage", work.gram, np.eye(4), range(9))
    assert set(threading.enumerate()) <= before


def test_slurm_and_dask_can_lower_the_cpus(monkeypatch):
    with dask.config.set(num_workers=1):
        assert allotted_cpus() == 1
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert allotted_cpus() == 1


@pytest.mark.skipif(not psutil.LINUX, reason="needs Linux's affinity and limits")
def test_affinity_and_ulimit_are_obeyed_and_distributed_is_not_loaded():
    code = f"""
import os, resource, sys
os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
resource.setrlimit(resource.RLIMIT_RSS, (2**30, 2**30))
from tumordask.runtime.choice import *
with open_runner(Running(), Monitor()) as runner:
    print(tuple(runner.capacity()), 'distributed' in sys.modules)"""
    assert output_of(code) == f"(1, {2**30}, 1) False"
