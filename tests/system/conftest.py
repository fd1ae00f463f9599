import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

from tests.running.datasets import bits, run_words, write_dataset, write_manifest
from tests.system.processes import DaskCluster, Processes
from tumordask.cli.main import main
from tumordask.values.settings import MAX_MEMBERS
from tumordask.workflows.batch import run_batch

LONG_CPU_SECONDS = 15


@pytest.fixture
def processes(tmp_path_factory):
    started = Processes(tmp_path_factory.mktemp("processes"))
    yield started
    started.close()


@pytest.fixture
def cluster(processes):
    """A scheduler with no workers yet."""
    return DaskCluster(processes)


@pytest.fixture(scope="session")
def short(tmp_path_factory):
    """The words of a quick run but for its output, and the bits that threads give."""
    return _on_threads(tmp_path_factory.mktemp("short"), 200, 40)


@pytest.fixture(scope="session")
def long(tmp_path_factory):
    """The same for a run that lasts long enough to be broken into, however fast this machine is."""
    _on_threads(tmp_path_factory.mktemp("compiling"), 2000, 10)
    members = 300
    while True:
        start = time.process_time()
        run = _on_threads(tmp_path_factory.mktemp("long"), 2000, members)
        seconds = time.process_time() - start
        if seconds > LONG_CPU_SECONDS or members == MAX_MEMBERS:
            return run
        members = min(round(1.5 * members * LONG_CPU_SECONDS / seconds), MAX_MEMBERS)


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """A manifest, and the bits that threads give for each of its datasets."""
    manifest, names = write_manifest(tmp_path_factory.mktemp("many"), 6)
    out = tmp_path_factory.mktemp("many-results")
    run_batch(manifest, out)
    return SimpleNamespace(manifest=manifest, bits={name: bits(out / name) for name in names})


@pytest.fixture
def over_tmpfs():
    """Return a command's prefix, under which a folder is an empty disk of the command's own."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("needs the right to make mount namespaces")
    script = 'mount -t tmpfs -o "$1" tmpfs "$2" && shift 2 && exec "$@"'
    return lambda folder, options="rw": ("unshare", "-m", "sh", "-c", script, "-", options, folder)


def _on_threads(folder, n_samples, members):
    words = run_words(write_dataset(folder, n_samples=n_samples)[0], "--members", members)
    assert main([*words, "-o", str(folder / "reference")]) == 0
    return SimpleNamespace(words=words, bits=bits(folder / "reference"))
