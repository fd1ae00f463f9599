import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.sparse import csr_array

from tumordask.kernels.ncut import biased_vectors
from tumordask.kernels.spectrum import factor_operator, low_spectrum
from tumordask.values.errors import InputError


def split_blocks(n_blocks, rng, size=14, n_members=12):
    """A consensus whose blocks never meet, and whose members split inside them."""
    blocks = np.repeat(np.arange(n_blocks), size)
    halves = [2 * blocks + (rng.random(len(blocks)) < 0.3) for _ in range(n_members)]
    return np.hstack([np.eye(2 * n_blocks)[labels] for labels in halves]) / np.sqrt(n_members)


def assert_solves(affinity, spectrum, tolerance):
    degree = np.diag(affinity.sum(1))
    values, vectors = spectrum.values, spectrum.vectors
    expected = eigh(degree - affinity, degree, eigvals_only=True)[: len(values)]
    np.testing.assert_allclose(values, expected, atol=tolerance)
    np.testing.assert_allclose(vectors.T @ degree @ vectors, np.eye(len(values)), atol=tolerance)
    residual = (degree - affinity) @ vectors - degree @ vectors * values
    assert np.abs(residual).max() < 10 * tolerance


@pytest.mark.parametrize("n_blocks", [1, 3, 8, 12, 20])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-8), (np.float32, 1e-4)])
def test_no_copy_of_a_repeated_eigenvalue_is_missed(n_blocks, seed, dtype, tolerance):
    rng = np.random.default_rng(seed)
    factor = split_blocks(n_blocks, rng)
    affinity = factor @ factor.T
    for count in (max(n_blocks, 2), 2 * n_blocks):
        assert_solves(affinity, low_spectrum(affinity.astype(dtype), count, rng), tolerance)


@pytest.mark.parametrize("form", [factor_operator, lambda f: csr_array(f @ f.T)])
def test_an_operator_and_a_sparse_matrix_give_the_same_spectrum(form):
    rng = np.random.default_rng(0)
    factor = split_blocks(9, rng)
    assert_solves(factor @ factor.T, low_spectrum(form(factor), 12, rng), 1e-8)


def test_members_that_all_agree_give_a_repeatable_spectrum():
    factor = np.eye(3)[np.arange(90) % 3]
    first, again = (low_spectrum(factor @ factor.T, 6, np.random.default_rng(1)) for _ in range(2))
    assert_solves(factor @ factor.T, first, 1e-8)
    np.testing.assert_array_equal(first.vectors, again.vectors)


@pytest.mark.parametrize("gamma", [-2.0, -0.01, 0.3])
def test_the_biased_vector_solves_its_linear_system(gamma):
    rng = np.random.default_rng(0)
    factor = rng.random((25, 30))
    affinity, seeds = factor @ factor.T, np.arange(25) < 6
    degree = affinity.sum(1)
    inside, outside = degree[seeds].sum(), degree[~seeds].sum()
    bias = np.sqrt(inside * outside / degree.sum()) * np.where(seeds, 1 / inside, -1 / outside)
    expected = np.linalg.solve((1 - gamma) * np.diag(degree) - affinity, degree * bias)
    found = biased_vectors(low_spectrum(affinity, 25, rng), seeds[None], gamma)
    np.testing.assert_allclose(found[0], expected, atol=1e-10)


def test_a_gamma_past_the_second_eigenvalue_is_refused_with_the_bound():
    spectrum = low_spectrum(np.ones((4, 4)) + 4 * np.eye(4), 4, np.random.default_rng(0))
    with pytest.raises(InputError, match=r"gamma is 0\.7.*0\.5"):
        biased_vectors(spectrum, np.eye(4, dtype=bool)[:1], 0.7)
