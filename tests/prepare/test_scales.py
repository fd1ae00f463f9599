import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.prepare.cohorts import FORMS, counts, prepared, share_explained
from tumordask.kernels.simulate import simulate_expression
from tumordask.values.errors import InputError

LOGS = simulate_expression(60, 600)[0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("mean", "fold"), [(1, 4), (5, 20), (50, 20)])
def test_depth_alone_leaves_no_structure(form, mean, fold):
    reads, deep, _ = counts(mean=mean, fold=fold)
    scale, publish = FORMS[form]
    result = prepared(publish(reads))
    assert result.recipe.scale.name == scale
    assert len(result.rows) == len(reads)
    assert share_explained(result.values, deep) < 0.15


def test_dividing_by_the_total_would_not_have_been_enough():
    reads, deep, _ = counts(fold=20)
    assert share_explained(np.log2(1 + 1e4 * reads / reads.sum(1, keepdims=True)), deep) > 0.9
    assert share_explained(prepared(reads, depth="keep").values, deep) > 0.9


@pytest.mark.parametrize("logged", [False, True])
def test_depth_is_removed_from_fractional_counts_without_zeros(logged):
    reads, deep, _ = counts(mean=500, fold=5)
    table = FORMS["fractional counts"][1](reads[:, reads.min(axis=0) > 5])
    assert share_explained(prepared(np.log2(table + 1) if logged else table).values, deep) < 0.15


@pytest.mark.parametrize("form", FORMS)
def test_subtypes_survive_even_where_they_differ_in_depth(form):
    reads, _, classes = counts(effect=1.5)
    reads = np.random.default_rng(0).binomial(reads.astype(int), 1 - 0.8 * classes[:, None])
    assert share_explained(prepared(FORMS[form][1](reads * 1.0)).values, classes) > 0.9


def test_markers_are_not_mistaken_for_a_trend_over_levels():
    classes = np.arange(60) % 2
    rates = np.where((classes[:, None] == 1) & (np.arange(400) < 40), 40, 10)
    assert share_explained(prepared(np.random.default_rng(0).poisson(rates)).values, classes) > 0.95


def test_logged_counts_are_not_logged_twice():
    reads = counts(fold=3)[0]
    expected = prepared(reads).values
    for logged in (np.log2(reads + 1), np.log1p(reads), np.log10(reads + 1)):
        np.testing.assert_allclose(prepared(logged).values, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (LOGS, "log"),
        (LOGS[:, :12].copy(), "log"),
        (np.maximum(LOGS[:, LOGS.mean(axis=0) > 7], 7).copy(), "log"),
        ((LOGS - LOGS.mean(axis=0)) / LOGS.std(axis=0), "as-is"),
        (((LOGS - LOGS.mean(axis=0)) / LOGS.std(axis=0)).clip(-2, 10), "as-is"),
        (LOGS - LOGS.mean(axis=0) + np.float32(6) * (np.arange(60)[:, None] % 3 > 0), "log"),
    ],
)
def test_logs_and_z_scores_come_back_uncopied(values, scale):
    values = values.astype(np.float32)
    result = prepared(values)
    assert result.values is values
    assert (result.recipe.scale.name, result.logged) == (scale, scale == "log")
    assert result.library_sizes is None


@pytest.mark.parametrize("n_genes", [12, 600])
def test_intensities_are_logged(n_genes):
    np.testing.assert_allclose(
        prepared(2 ** LOGS[:, :n_genes]).values, LOGS[:, :n_genes], atol=1e-5
    )


def test_floored_whole_intensities_are_not_counts():
    intensities = np.maximum(2**LOGS, 100).round()
    result = prepared(intensities)
    assert result.recipe.scale.name == "intensities"
    kept = intensities[:, result.recipe.chosen]
    np.testing.assert_allclose(result.values, np.log2(kept), atol=1e-5)


def test_very_sparse_counts_are_counts_but_calls_of_0_1_2_are_left_alone():
    calls = np.random.default_rng(0).binomial(2, 0.05, (100, 2000))
    assert prepared(calls).recipe.scale.name == "as-is"
    calls[1, 1] = 25
    assert prepared(calls).recipe.scale.name == "counts"


def test_negative_intensities_are_floored_at_the_noise():
    intensities = (2**LOGS - 130 + np.random.default_rng(0).normal(0, 30, LOGS.shape)).round()
    result = prepared(intensities)
    floor = result.recipe.scale.floor
    assert 20 < floor < 100
    expected = np.log2(np.maximum(intensities[:, result.recipe.chosen], floor))
    np.testing.assert_allclose(result.values, expected, atol=1e-5)


@pytest.mark.parametrize("factor", [1e-7, 1e-4, 0.01, 0.37, 1000])
@pytest.mark.parametrize(
    "values", [counts(mean=30, effect=1)[0], 2.0**LOGS], ids=["counts", "array"]
)
def test_the_genes_do_not_depend_on_the_units(values, factor):
    plain, scaled = prepared(values, top_genes=100), prepared(values * factor, top_genes=100)
    assert scaled.genes == plain.genes
    np.testing.assert_allclose(scaled.values - np.log2(factor), plain.values, atol=1e-3)


@pytest.mark.parametrize("form", ["counts", "cpm", "scanpy"])
def test_sparse_input_equals_its_dense_copy_and_neither_is_changed(form):
    dense = FORMS[form][1](counts(300, mean=0.3, fold=3)[0]).astype(np.float32)
    dense[5, 7] = np.nan
    sparse, before = csr_array(dense), dense.copy()
    one, other = prepared(dense, top_genes=200), prepared(sparse, top_genes=200)
    np.testing.assert_array_equal(one.values, other.values)
    assert (one.genes, one.notices) == (other.genes, other.notices)
    np.testing.assert_array_equal(dense, before)
    np.testing.assert_array_equal(sparse.toarray(), before)


def test_library_sizes_are_kept_unless_they_were_normalised_away():
    reads = counts(fold=4)[0]
    np.testing.assert_allclose(prepared(reads).library_sizes, reads.sum(axis=1))
    np.testing.assert_allclose(prepared(np.log2(reads + 1)).library_sizes, reads.sum(axis=1), 1e-4)
    assert prepared(FORMS["cpm"][1](reads)).library_sizes is None


def test_a_stated_scale_is_obeyed():
    reads = counts()[0]
    np.testing.assert_array_equal(prepared(reads, scale="as-is").values, reads[:, reads.std(0) > 0])
    np.testing.assert_allclose(prepared(LOGS, scale="intensities").values, np.log2(LOGS), atol=1e-5)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (LOGS - 8, {"scale": "counts"}, "below 0"),
        (2**LOGS, {"scale": "log"}, "logarithms stay below"),
        (LOGS, {"scale": "as-is", "depth": "remove"}, "no depth"),
        (LOGS, {"scale": "rpkm"}, "must be one of"),
        (LOGS, {"max_missing": 20}, "from 0 to 1"),
        (LOGS.astype(float) * 1e200, {}, "beyond"),
    ],
)
def test_what_cannot_be_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        prepared(values, **options)
