"""The distributed runner, on a real scheduler and workers within this process."""

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream

from tests.runtime import work
from tumordask import TumorClustering
from tumordask.kernels.simulate import draw_pairs, simulate_expression
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.runtime.threads import Threads
from tumordask.values.errors import InputError
from tumordask.values.running import Running


@pytest.fixture(scope="module")
def client():
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    options = {"processes": False, "host": "127.0.0.1", "protocol": "tcp://", **loopback}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, memory_limit="4GiB", **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def runner(client):
    with open_runner(Running(), Monitor(), client) as runner:
        yield runner


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_cluster_gives_the_bits_of_threads(runner, order):
    values = np.random.default_rng(0).normal(size=(150, 900)).astype(np.float32, order=order)
    here, there = (Tasks(r).map("gram", work.gram, values, range(7)) for r in (Threads(), runner))
    assert [each["gram"].tobytes() for each in here] == [each["gram"].tobytes() for each in there]


@pytest.mark.parametrize(("k", "knowledge"), [(3, True), ("auto", True), ("auto", False)])
def test_the_estimator_gives_the_bits_of_threads(client, k, knowledge):
    values, classes = simulate_expression(90, 400, effect=1.0)
    pairs, same = draw_pairs(classes, 60, np.random.default_rng(0))
    prior = {"must_link": pairs[same], "cannot_link": pairs[~same]} if knowledge else {}
    models = [
        TumorClustering(k, n_members=20, random_state=5, client=place).fit(values, **prior)
        for place in (None, client, client.scheduler.address)
    ]
    assert len({model.membership_.tobytes() for model in models}) == 1
    assert len({np.asarray(model.consensus_).tobytes() for model in models}) == 1
    assert client.status == "running"


@pytest.mark.parametrize("method", ["mds-ssce", "pckce", "lce-cts"])
def test_other_ensembles_give_the_bits_of_threads(client, method):
    values = simulate_expression(50, 120)[0]
    here, there = (
        TumorClustering(3, method=method, n_members=8, random_state=0, client=place).fit(values)
        for place in (None, client)
    )
    assert here.membership_.tobytes() == there.membership_.tobytes()


def test_a_stage_that_recurs_with_other_data_is_computed_again(runner):
    tasks = Tasks(runner)
    assert [tasks.map("same", work.divide, top, [2])[0]["ratio"] for top in (4, 6)] == [2, 3]


def test_a_large_array_is_sent_once_and_without_a_warning(client, runner):
    values, tasks = np.ones((1500, 1000)), Tasks(runner, "big")
    with get_task_stream(client) as stream:
        sums = [tasks.map("sum", work.slow_sum, values, [item])[0]["sum"] for item in (1, 2)]
    assert sums == [1_500_001, 1_500_002]
    assert sum(task["nbytes"] >= values.nbytes for task in stream.data) == 1


def test_the_dashboard_is_announced_and_names_stage_and_dataset(client, capsys):
    with open_runner(Running(), Monitor(), client) as runner:
        Tasks(runner, "breast").map("guided members", work.divide, 1, [1, 2])
    assert client.dashboard_link in capsys.readouterr().err
    assert "guided members breast" in client.cluster.scheduler.task_prefixes
    assert ("breast",) in client.cluster.scheduler.extensions["spans"].spans_search_by_name


def test_errors_reach_the_client_but_not_the_clusters_logs(client, runner):
    with pytest.raises(InputError, match="sample PATIENT-7"):
        Tasks(runner).map("stage", work.refuse_third, "PATIENT-7", range(6))
    with pytest.raises(ZeroDivisionError, match="in divide"):  # the worker's traceback is a note
        Tasks(runner).map("stage", work.divide, 1, [1, 0])
    logs = [client.get_worker_logs(), client.get_scheduler_logs(), client.get_events()]
    assert "PATIENT-7" not in repr(logs)


def test_a_chain_passes_values_and_errors_along(runner):
    assert runner.chain("data", [("first", abs), ("second", str)], -3) == "3"
    with pytest.raises(ValueError, match="invalid literal"):
        runner.chain("data", [("first", int), ("second", str)], "three")


def test_capacity_is_that_of_the_workers(runner):
    assert runner.capacity() == (4, 4 * 2**30, 2)


@pytest.mark.parametrize(
    ("running", "given", "cause"),
    [
        (Running(workers=2, scheduler="tcp://127.0.0.1:1"), None, "only one"),
        (Running(), 3, "client is 3"),
    ],
)
def test_a_senseless_place_is_refused(running, given, cause):
    with pytest.raises(InputError, match=cause), open_runner(running, Monitor(), given):
        pass
