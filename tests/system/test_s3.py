"""The output on S3, as served by moto on loopback."""

import os
import pickle
import re
import sys

import fsspec
import pytest

from tests.running.datasets import bits
from tests.system.processes import LOOPBACK, one_message
from tumordask import InputError, load
from tumordask.io.location import Location

pytestmark = pytest.mark.system
pytest.importorskip("s3fs")
pytest.importorskip("moto")


@pytest.fixture
def s3(processes, monkeypatch):
    """Point this process, and those that it starts from now on, at a server with one bucket."""
    server = processes.start(sys.executable, "-m", "moto.server", "-H", LOOPBACK, "-p", 0)
    endpoint = server.until(lambda: re.search(r"http://[\d.]+:\d+", server.stderr), "its port")[0]
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": LOOPBACK,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    fsspec.filesystem("s3").mkdir("results")
    return server


def test_a_killed_run_goes_on_and_workers_need_no_credentials(processes, cluster, long, request):
    cluster.add_workers(1)
    request.getfixturevalue("s3")  # after the worker has started, so that it has none
    folder = Location.of("s3://results/one")
    (folder / "notes.txt").write(b"mine")
    words = (*long.words, "-o", folder, "--scheduler", cluster.address)
    first = processes.tumordask(*words)
    first.until(lambda: (folder / "run.zarr/tumordask-unfinished/tasks").names(), "a checkpoint")
    first.kill()
    with pytest.raises(InputError, match="has not finished"):
        load(folder.url)
    assert "Resuming" in processes.tumordask(*words).succeeds().stderr
    assert bits(folder.url) == long.bits
    assert {"assignments.csv", "report.html", "notes.txt"} <= set(folder.names())
    assert (folder / "run.zarr").names() == ["result", "zarr.json"]


def test_a_batch_and_its_repeat(processes, many, s3):
    words = ("batch", many.manifest, "-o", "s3://results/many/")
    processes.tumordask(*words).succeeds()
    assert {name: bits(f"s3://results/many/{name}") for name in many.bits} == many.bits
    assert processes.tumordask(*words).succeeds().stderr.count("already finished") == len(many.bits)


def test_a_loaded_model_pickles_without_the_secret(processes, short, s3):
    processes.tumordask(*short.words, "-o", "s3://results/one").succeeds()
    assert b"dummy-secret" not in pickle.dumps(load("s3://results/one"))


def test_only_one_writer_creates_a_lock(s3):
    file = Location.of("s3://results/lock-0")
    assert [file.create(b"first"), file.create(b"second"), file.read()] == [True, False, b"first"]


@pytest.mark.parametrize("fault", ["no bucket", "no server"])
def test_a_store_that_cannot_be_reached(processes, short, s3, fault):
    if fault == "no server":
        s3.kill()
    run = processes.tumordask(*short.words, "-o", "s3://missing/one")
    assert "Cannot use s3://missing/one" in one_message(run)
