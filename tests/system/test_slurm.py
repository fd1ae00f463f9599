"""The recipe for SLURM, on a real controller and node that have a network of their own."""

import os
import re
import shlex
import shutil
import signal
import socket
from types import SimpleNamespace

import pytest

from tests.deploy.recipes import ACTIVATED, START, call, make_certificates
from tests.running.datasets import bits
from tests.system.hosts import assert_survives_a_broken_connection, network, open_ports, start
from tests.system.processes import Processes, one_message, wait_until

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(
        not all(map(shutil.which, ("slurmctld", "slurmd", "sbatch", "munged", "shellcheck"))),
        reason="needs slurmctld, slurmd, slurm-client, munge and shellcheck",
    ),
]

CONFIGURATION = """
ClusterName=test
SlurmctldHost={name}({head})
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node NodeAddr={node} CPUs=2 RealMemory=16384
PartitionName=main Nodes=node Default=YES
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    pytest.importorskip("dask_jobqueue")
    folder = tmp_path_factory.mktemp("slurm")
    daemons, environment = Processes(folder), {"SLURM_CONF": str(folder / "slurm.conf")}

    def ask(*command):
        return call(*head.prefix, *command, environment=environment).stdout.strip()

    with network(2) as (head, node):
        places = {"head": head.address, "node": node.address, "folder": folder}
        text = CONFIGURATION.format(name=socket.gethostname().partition(".")[0], **places)
        (folder / "slurm.conf").write_text(text)
        # No job is put in a cgroup, and this plugin alone loads without looking for any.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "spool").mkdir()
        try:
            start_munge(daemons)
            daemons.start(*head.prefix, "slurmctld", "-D", environment=environment)
            slurmd = daemons.start(*node.prefix, "slurmd", "-DNnode", environment=environment)
            slurmd.until(lambda: ask("sinfo", "-h", "-o", "%t") == "idle", "the node was idle")
            tls = make_certificates(folder / "our cluster's")
            command = (*head.prefix, START, tls, "slurm", "--host", head.address)
            yield SimpleNamespace(
                command=command, environment=environment, ask=ask, head=head, node=node, tls=tls
            )
            ask("scancel", "--partition", "main")
            wait_until(lambda: not ask("squeue", "-h"), "an empty queue")
        finally:
            daemons.close()


def start_munge(daemons):
    (daemons.folder / "munge.key").write_bytes(os.urandom(128))
    (daemons.folder / "munge.key").chmod(0o600)
    files = [
        f"--{kind}-file={daemons.folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")
    ]
    place = daemons.folder / "munge.socket"
    # Without --force it wants its socket where every user can reach it.
    munge = daemons.start("munged", "--foreground", "--force", f"--socket={place}", *files)
    munge.until(place.exists, "its socket")


@pytest.fixture
def submit(processes, slurm, tmp_path):
    def submit(*words, **environment):
        size = ("--jobs", 1, "--cores", 2, "--memory", "4GiB")
        command = (*slurm.command, *size, *words, "-o", tmp_path)
        return start(processes, *command, environment=slurm.environment | environment)

    yield submit
    wait_until(lambda: not slurm.ask("squeue", "-h"), "the jobs to be cancelled", 60)


@pytest.fixture
def submit_and_wait_for_workers(submit, processes):
    """Hold the workers back at first: a client that never had to wait announces no arrival."""
    gate = processes.folder / "workers-may-start"
    prologue = [f"until [ -e {shlex.quote(str(gate))} ]; do sleep 0.1; done"]

    def submit_and_wait(*words):
        run = submit(*words, DASK_JOBQUEUE__SLURM__JOB_SCRIPT_PROLOGUE=repr(prologue))
        try:
            run.until_it_says("has no workers yet")
        finally:
            gate.touch()
        run.until_it_says("Workers have arrived")
        return run

    return submit_and_wait


def test_a_batch_gives_what_threads_give(
    submit_and_wait_for_workers, slurm, many, processes, tmp_path
):
    own_ports = open_ports(slurm.node)
    batch = submit_and_wait_for_workers("batch", many.manifest)
    opened = open_ports(slurm.node) - own_ports
    assert {address.partition(":")[0] for address in opened} == {slurm.node.address}
    script = processes.folder / "job.sh"
    slurm.ask("scontrol", "write", "batch_script", slurm.ask("squeue", "-h", "-o", "%i"), script)
    assert call("shellcheck", script).returncode == 0, script.read_text()
    batch.succeeds()
    assert "Dashboard: http://127.0.0.1:" in batch.stderr
    assert "Traceback" not in batch.stderr
    assert {name: bits(tmp_path / name) for name in many.bits} == many.bits


def test_a_job_that_slurm_refuses(submit, short):
    assert "Invalid partition" in one_message(submit("--partition", "absent", *short.words), 2)


def test_a_host_that_is_not_this_machine(submit, slurm, short):
    message = one_message(submit("--host", slurm.node.address, *short.words), 2)
    assert f"--host is {slurm.node.address}, but must be" in message


def test_it_does_not_wait_for_jobs_that_have_ended(submit_and_wait_for_workers, slurm, many):
    run = submit_and_wait_for_workers("batch", many.manifest)
    slurm.ask("scancel", "--partition", "main")
    run.wait()
    assert "Every job has ended" in one_message(run)


def test_a_broken_connection_takes_no_other_with_it(submit, slurm, many):
    never_starting = {"DASK_JOBQUEUE__SLURM__JOB_SCRIPT_PROLOGUE": "['exec sleep 600']"}
    run = submit("batch", many.manifest, **never_starting)
    address = run.until(lambda: re.search(r"(tls://\S+) has no workers", run.stderr), "it waited")
    try:
        assert_survives_a_broken_connection("Scheduler", address[1], slurm.tls, slurm.head.prefix)
    finally:
        run.send(signal.SIGTERM)


def path_with_sbatch(folder, script):
    """Return a PATH on which `script` submits the jobs, and can call the real `$sbatch`."""
    (folder / "sbatch").write_text(
        f"#!/bin/sh\nsbatch={shutil.which('sbatch')}\n"
        f'[ "$1" != --test-only ] || exec $sbatch "$@"\n{script}\n'
    )
    (folder / "sbatch").chmod(0o700)
    return f"{folder}:{ACTIVATED['PATH']}"


def test_the_work_is_done_by_the_jobs_that_slurm_takes(submit, processes, short, tmp_path):
    only_one = 'mkdir taken 2>/dev/null && $sbatch "$@" || { echo Over your limit >&2; exit 1; }'
    run = submit("--jobs", 2, *short.words, PATH=path_with_sbatch(processes.folder, only_one))
    run.succeeds()
    assert "Over your limit" in run.stderr
    assert bits(tmp_path) == short.bits


def test_no_job_is_left_when_it_is_stopped(submit, slurm, processes, many):
    slow_to_answer = path_with_sbatch(processes.folder, '$sbatch "$@" && sleep 3')
    run = submit("--jobs", 3, "batch", many.manifest, PATH=slow_to_answer)
    run.until(lambda: len(slurm.ask("squeue", "-h").splitlines()) == 3, "its jobs were queued")
    run.send(signal.SIGINT)
    assert run.wait(60) == 130
    assert "PENDING" not in slurm.ask("squeue", "-h", "-o", "%T")
