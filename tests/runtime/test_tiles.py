import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array

from tumordask.io.consensus import FactoredConsensus, TiledConsensus
from tumordask.pipeline.tasks import Tasks
from tumordask.pipeline.tiles import MAX_TILED_SAMPLES, assemble_consensus, consensus_notices
from tumordask.values.errors import InputError

SELECTIONS = [
    3, -1, (3, 4), ..., slice(0, 0), (slice(5, 40, 3), slice(None)), (..., 2), [7, 2, 2],
    (slice(None, None, -2), [4, 1, 1]), np.ix_([5, 2], [1, 1, 7]), ([1, 2], [3, 1]),
    (np.arange(50) % 3 == 0, 2),
]  # fmt: skip


def random_factor(n, density=1.0, columns=60):
    rng = np.random.default_rng(n)
    return (rng.random((n, columns)) * (rng.random((n, columns)) < density)).astype(np.float32)


@pytest.mark.parametrize("n", [1, 17, 641, 1400])
@pytest.mark.parametrize("density", [1.0, 0.2, 0.005])
def test_tiles_equal_the_dense_product(n, density):
    factor = random_factor(n, density)
    consensus = assemble_consensus(factor if density == 1 else csr_array(factor), Tasks())
    matrix = np.asarray(consensus)
    np.testing.assert_allclose(matrix, np.float64(factor) @ np.float64(factor).T, rtol=1e-5)
    assert (matrix == matrix.T).all()
    assert not consensus_notices(consensus)


@pytest.mark.parametrize("selection", SELECTIONS, ids=str)
def test_both_forms_are_indexed_as_numpy_is(selection):
    factor = random_factor(50)
    tiled = pickle.loads(pickle.dumps(assemble_consensus(factor, Tasks())))
    expected = (factor @ factor.T)[selection]
    for consensus in (tiled, FactoredConsensus(factor), FactoredConsensus(csr_array(factor))):
        np.testing.assert_allclose(consensus[selection], expected, rtol=1e-5, strict=True)


def test_a_large_cohort_keeps_only_the_factor_and_says_so():
    factor = random_factor(25 * MAX_TILED_SAMPLES, columns=4)
    consensus = assemble_consensus(factor, Tasks())
    np.testing.assert_allclose(consensus[-3:, :2], factor[-3:] @ factor[:2].T, rtol=1e-5)
    assert "100,000 samples" in consensus_notices(consensus)[0].text


def test_a_tile_of_zeros_is_not_a_missing_tile():
    consensus = TiledConsensus.empty(4, 2)
    consensus.put(slice(0, 2), slice(2, 4), np.zeros((2, 2)))
    assert not consensus[2:, :2].any()
    with pytest.raises(InputError, match="missing"):
        np.asarray(consensus)
