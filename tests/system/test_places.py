"""Where a job runs, and what it shows and opens while it does."""

import ipaddress
import os
import pty
import re
import shutil
import sys
from contextlib import suppress

import psutil
import pytest

from tests.running.datasets import bits
from tests.system.processes import REPOSITORY

pytestmark = pytest.mark.system


def addresses(process):
    """Return (host, port, state) for both ends of every socket of a process and its children."""
    found = set()
    with suppress(psutil.Error):
        for member in process.family():
            for each in member.net_connections("inet"):
                found |= {(*end, each.status) for end in (each.laddr, each.raddr) if end}
    return found


def test_a_local_cluster_gives_the_same_bits_and_keeps_to_loopback(processes, short, tmp_path):
    page = tmp_path / "performance.html"
    words = (*short.words, "-o", tmp_path, "--workers", 2, "--performance-report", page)
    run, seen = processes.tumordask(*words), set()
    run.until(lambda: seen.update(addresses(run)) or run.popen.poll() is not None, "its end")
    run.succeeds()
    assert bits(tmp_path) == short.bits
    dashboard = int(re.search(r"Dashboard: http://127.0.0.1:(\d+)/", run.stderr)[1])
    assert ("127.0.0.1", dashboard, psutil.CONN_LISTEN) in seen
    assert all(ipaddress.ip_address(host).is_loopback for host, _, _ in seen)
    assert "members cohort" in page.read_text()
    assert not re.search(r"<script[^>]* src=.http", page.read_text())


@pytest.mark.parametrize("blas_threads", ["1", "4"])
def test_the_environments_blas_threads_change_no_bit(processes, short, tmp_path, blas_threads):
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), blas_threads)
    run, seen = processes.tumordask(*short.words, "-o", tmp_path, environment=threads), set()
    run.until(lambda: seen.update(addresses(run)) or run.popen.poll() is not None, "its end")
    run.succeeds()
    assert bits(tmp_path) == short.bits
    assert not seen  # threads open no socket at all


def test_a_batch_on_workers_that_see_neither_inputs_nor_outputs(
    processes, cluster, many, over_tmpfs, tmp_path
):
    cluster.add_workers(2, prefix=(*over_tmpfs(many.manifest.parent), *over_tmpfs(tmp_path)))
    words = ("batch", many.manifest, "-o", tmp_path, "--scheduler", cluster.address)
    processes.tumordask(*words).succeeds()
    assert {name: bits(tmp_path / name) for name in many.bits} == many.bits


def test_the_api_needs_no_main_guard(processes, many, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, tumordask\ntumordask.run_batch(*sys.argv[1:])\n")
    run = processes.start(sys.executable, script, many.manifest, tmp_path / "out").succeeds()
    assert "Traceback" not in run.stderr
    assert run.stdout == ""


def test_it_runs_where_no_cache_can_be_written(processes, short, over_tmpfs, tmp_path):
    home, code = tmp_path / "home", tmp_path / "code"
    home.mkdir()
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "tumordask", code / "tumordask", ignore=ignore)
    read_only = ("sh", "-c", 'mount --bind -o ro "$1" "$1" && shift && exec "$@"', "-", code)
    places = {"PYTHONPATH": str(code), "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    prefix = (*over_tmpfs(home, "ro"), *read_only)
    out = tmp_path / "out"
    processes.tumordask(*short.words, "-o", out, prefix=prefix, environment=places).succeeds()
    assert bits(out) == short.bits


def test_a_terminal_gets_bars_and_stdout_gets_only_results(processes, short, tmp_path):
    master, terminal = pty.openpty()
    os.set_blocking(master, False)
    prefix = ("sh", "-c", f'exec "$@" 2>{os.ttyname(terminal)}', "-")
    run = processes.tumordask(
        *short.words, "-o", tmp_path, prefix=prefix, environment={"TERM": "xterm"}
    )
    shown = bytearray()

    def drained():
        with suppress(BlockingIOError):
            shown.extend(os.read(master, 2**16))
        return run.popen.poll() is not None

    run.until(drained, "its end")
    os.close(master), os.close(terminal)
    assert re.search(r"cohort members .*\x1b.* left", shown.decode(errors="replace"))
    assert "3 clusters of 200 samples" in run.stdout
    assert "\x1b" not in run.stdout
