import pytest

from tests.system.processes import DaskCluster, Processes


@pytest.fixture
def processes(tmp_path_factory):
    started = Processes(tmp_path_factory.mktemp("processes"))
    yield started
    started.close()


@pytest.fixture
def cluster(processes):
    """A scheduler with no workers yet."""
    return DaskCluster(processes)
