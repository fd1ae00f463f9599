"""The recipe for plain hosts, across hosts that share no disk."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import zarr

from tests.deploy.recipes import START, call, make_certificates
from tests.running.datasets import bits
from tests.system.hosts import network, open_ports, start

pytestmark = pytest.mark.system

# What each worker has run, and what it can see of the folders given as arguments.
SURVEY = """
import os, sys, distributed
def look(folders, dask_worker):
    return dask_worker.state.executed_count > 0, sum(len(os.listdir(f)) for f in folders)
with distributed.Client(sys.argv[1]) as client:
    print(sorted(client.run(look, sys.argv[2:]).values()))
"""


@pytest.fixture
def site(processes, over_tmpfs, short, many, tmp_path):
    """A scheduler, a client and two workers, to which inputs and outputs are empty disks."""
    hidden = (tmp_path, many.manifest.parent, Path(short.words[1]).parent)
    own_disks = [word for folder in hidden for word in over_tmpfs(folder)]
    with network(4) as (head, desk, *nodes):
        tls = make_certificates(processes.folder / "tls")
        address = f"tls://{head.address}:8786"
        start(processes, *head.prefix, START, tls, "scheduler", head.address)
        command = (*own_disks, START, tls, "worker", address, "--nworkers", 1)
        for node in nodes:
            node.worker = start(processes, *node.prefix, *command)
        for node in nodes:
            node.worker.until_it_says("Registered to")
        client = (*desk.prefix, START, tls, "client")
        yield SimpleNamespace(head=head, nodes=nodes, address=address, client=client, hidden=hidden)


def stored_arrays(folder):
    """Read every chunk, which checks its checksum."""
    members = zarr.open_group(folder / "run.zarr", mode="r").members(max_depth=None)
    return {name: node[...] for name, node in members if isinstance(node, zarr.Array)}


def assert_same_store(folder, reference):
    found, expected = stored_arrays(folder), stored_arrays(reference)
    assert found
    np.testing.assert_equal(found, expected)
    assert (folder / "assignments.csv").read_text() == (reference / "assignments.csv").read_text()
    assert (folder / "report.html").exists()


def test_run_and_batch_give_what_threads_give(processes, site, short, many, tmp_path):
    def tumordask(*words):
        return processes.tumordask(*words, "--scheduler", site.address, prefix=site.client)

    run = tumordask(*short.words, "-o", tmp_path / "run").succeeds()
    assert "Dashboard: http://127.0.0.1:8787/status" in run.stderr
    assert bits(tmp_path / "run") == short.bits
    assert_same_store(tmp_path / "run", site.hidden[2] / "reference")

    tumordask("batch", many.manifest, "-o", tmp_path / "batch").succeeds()
    assert {name: bits(tmp_path / "batch" / name) for name in many.bits} == many.bits
    assert all((tmp_path / "batch" / name / "report.html").exists() for name in many.bits)

    survey = call(*site.client, sys.executable, "-c", SURVEY, site.address, *site.hidden)
    assert survey.stdout == "[(True, 0), (True, 0)]\n", survey.stderr


def test_only_tls_ports_are_open_to_other_hosts(site):
    assert open_ports(site.head) == {site.address.removeprefix("tls://")}
    for node in site.nodes:
        announced = re.findall(rf"tls://({node.address}:\d+)", node.worker.stderr)
        assert open_ports(node) == set(announced)
    fetch = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:8787/status').status)"
    assert call(*site.head.prefix, sys.executable, "-c", fetch).stdout == "200\n"
