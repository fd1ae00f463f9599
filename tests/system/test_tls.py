"""The recipe for plain hosts, on loopback."""

import re
import shutil
from types import SimpleNamespace

import pytest

from tests.deploy.recipes import START, make_certificates
from tests.running.datasets import bits
from tests.system.hosts import assert_survives_a_broken_connection, start
from tests.system.processes import LOOPBACK, Processes, one_message

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl"),
]


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    processes = Processes(tmp_path_factory.mktemp("secure"))
    tls = make_certificates(processes.folder / "our cluster's")
    try:
        any_ports = ("--port", 0, "--dashboard-address", f"{LOOPBACK}:0")
        scheduler = start(processes, START, tls, "scheduler", LOOPBACK, *any_ports)
        found = scheduler.until(lambda: re.search(r"(tls://\S+)\n", scheduler.stderr), "it began")
        worker = start(processes, START, tls, "worker", found[1], "--nworkers", 1)
        worker.until_it_says("Registered to")
        yield SimpleNamespace(tls=tls, address=found[1], scheduler=scheduler)
    finally:
        processes.close()


def refused(processes, secure, words, out, prefix=()):
    """Return the message of a client that must not get in."""
    before = secure.scheduler.stderr.count("Receive client connection")
    run = processes.tumordask(*words, "-o", out / "results", prefix=prefix)
    message = one_message(run)
    assert run.stderr.splitlines()[-1] == message
    assert secure.scheduler.stderr.count("Receive client connection") == before
    assert not (out / "results" / "assignments.csv").exists()
    return message


def test_tls_gives_the_bits_that_threads_give(processes, secure, short, tmp_path):
    words = (*short.words, "-o", tmp_path, "--scheduler", secure.address)
    processes.tumordask(*words, prefix=(START, secure.tls, "client")).succeeds()
    assert bits(tmp_path) == short.bits
    assert "Receive client connection" in secure.scheduler.stderr


@pytest.mark.parametrize("role", ["Scheduler", "Worker"])
def test_a_broken_connection_takes_no_other_with_it(secure, role):
    assert_survives_a_broken_connection(role, secure.address, secure.tls)


@pytest.mark.parametrize("scheme", ["tls", "tcp"])
def test_a_client_without_a_certificate_is_turned_away(processes, secure, short, tmp_path, scheme):
    words = (*short.words, "--scheduler", secure.address.replace("tls", scheme))
    assert "certificate" in refused(processes, secure, words, tmp_path)


def test_a_client_of_another_cluster_is_turned_away(processes, secure, short, tmp_path):
    words = (*short.words, "--scheduler", secure.address)
    prefix = (START, make_certificates(tmp_path / "other"), "client")
    assert "certificate" in refused(processes, secure, words, tmp_path, prefix)


def test_the_scheduler_itself_refuses_another_authority(processes, secure, short, tmp_path):
    """This client trusts the scheduler, so that only the scheduler can end the handshake."""
    other = make_certificates(tmp_path / "other")
    with (other / "client" / "ca.pem").open("a") as trusted:
        trusted.write((secure.tls / "client" / "ca.pem").read_text())
    words = (*short.words, "--scheduler", secure.address)
    assert "certificate" in refused(processes, secure, words, tmp_path, (START, other, "client"))
