import shutil

import pytest

from tests.running.datasets import run_words, write_dataset
from tumordask.cli.main import main


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def words(dataset):
    return run_words(dataset[0], "--members", 10)


@pytest.fixture(scope="session")
def finished(words, tmp_path_factory):
    """A finished run, not to be changed."""
    folder = tmp_path_factory.mktemp("finished")
    assert main([*words, "-o", str(folder)]) == 0
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "results")
