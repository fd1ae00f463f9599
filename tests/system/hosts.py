"""Several hosts on one machine: network namespaces on a bridge, with no route out."""

import ipaddress
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.deploy.recipes import ACTIVATED, START, call


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@contextmanager
def network(count):
    """Yield hosts, each with an `address` and the `prefix` that runs a command there."""
    if not shutil.which("ip") or os.geteuid() != 0:
        pytest.skip("needs root and iproute2, to make network namespaces")
    with ExitStack() as removals:
        switch = _namespace(removals)
        ip("-n", switch, "link", "add", "name", "switch", "up", "type", "bridge")
        yield [_host(_namespace(removals), switch, number + 1) for number in range(count)]


def _namespace(removals):
    name = f"tumordask-{uuid4().hex[:8]}"
    try:
        ip("netns", "add", name)
    except subprocess.CalledProcessError:
        pytest.skip("needs the right to make network namespaces")
    removals.callback(ip, "netns", "delete", name)  # its devices go with it
    return name


def _host(name, switch, number):
    port, address = f"port{number}", f"10.0.0.{number}"
    ip("-n", switch, "link", "add", port, "type", "veth", "peer", "name", "eth0", "netns", name)
    ip("-n", switch, "link", "set", port, "master", "switch", "up")
    ip("-n", name, "address", "add", f"{address}/24", "dev", "eth0")
    for device in ("eth0", "lo"):
        ip("-n", name, "link", "set", device, "up")
    return SimpleNamespace(address=address, prefix=("ip", "netns", "exec", name))


def start(processes, *command, environment=None):
    """Start a recipe's command as from an activated environment."""
    scratch = {"DASK_TEMPORARY_DIRECTORY": str(processes.folder)}
    return processes.start(*command, environment={**ACTIVATED, **scratch, **(environment or {})})


def assert_survives_a_broken_connection(role, address, tls, prefix=()):
    script = Path(__file__).with_name("break_connection.py")
    asked = call(*prefix, START, tls, "client", sys.executable, "-P", script, address, role)
    assert asked.stdout == f"{role}\n", asked.stderr


def open_ports(host):
    """Return the addresses on which a host listens beyond its loopback."""
    table = subprocess.check_output([*host.prefix, "ss", "-Hltn"], text=True)
    found = (line.split()[3] for line in table.splitlines())
    return {address for address in found if not _is_loopback(address.rpartition(":")[0])}


def _is_loopback(address):
    return address != "*" and ipaddress.ip_address(address.strip("[]")).is_loopback
