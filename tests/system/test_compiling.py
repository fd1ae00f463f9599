"""The run that compiles the kernels gives the same bits as those that load them."""

import sys

import pytest

pytestmark = pytest.mark.system

# Ten clusters, since loops over fewer than a vector's width are summed in one order only.
FIT = """
import numpy as np
from tumordask import TumorClustering

rng = np.random.default_rng(0)
classes, pairs = np.arange(170) % 10, rng.permutation(170).reshape(-1, 2)
values = rng.normal(size=(170, 300)) + 0.3 * rng.normal(size=(10, 300))[classes]
same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
for known in ({}, {"must_link": pairs[same], "cannot_link": pairs[~same]}):
    model = TumorClustering(10, random_state=0).fit(values, **known)
    print(model.result_.clustering.membership.tobytes().hex())
"""


def test_the_first_run_gives_the_bits_of_the_second(processes, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    first = processes.start(sys.executable, "-c", FIT, environment=cache).succeeds()
    assert list(tmp_path.rglob("*.nbc"))
    second = processes.start(sys.executable, "-c", FIT, environment=cache).succeeds()
    assert first.stdout.split() == second.stdout.split() != []
