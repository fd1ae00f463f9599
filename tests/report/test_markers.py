"""Effect sizes and components against scipy and a dense decomposition."""

import numpy as np
import pytest
from scipy import stats
from sklearn.manifold import TSNE, trustworthiness

from tumordask.analysis.embedding import embed
from tumordask.analysis.markers import marker_table
from tumordask.kernels.simulate import simulate_expression
from tumordask.kernels.tsne import tsne


@pytest.mark.parametrize("n", [25, 2500])
def test_effect_sizes_agree_with_scipy(n):
    values, labels = simulate_expression(n, 30, 3)
    values = values.round(1) + 1000  # ties, and a mean that would swamp a careless variance
    table = marker_table(values, labels, range(30), list("abc"), 4)
    assert len(table) == 24
    for row in table.itertuples():
        gene, own = values[:, row.gene].astype(float), labels == "abc".index(row.cluster)
        inside, rest = gene[own], gene[~own]
        cohens_d = stats.ttest_ind(inside, rest).statistic * np.sqrt(n / len(inside) / len(rest))
        assert row.hedges_g == pytest.approx(cohens_d * (1 - 3 / (4 * n - 9)))
        assert row.auc == pytest.approx(
            stats.mannwhitneyu(inside, rest).statistic / len(inside) / len(rest)
        )
        assert (row.mean, row.difference) == pytest.approx(
            (inside.mean(), inside.mean() - rest.mean())
        )
        rivals = [gene[labels == each].mean() for each in set(labels[~own])]
        assert row.lead == pytest.approx(
            inside.mean() - (max if row.direction == "up" else min)(rivals)
        )


def test_planted_genes_lead_and_a_cluster_of_one_has_no_markers():
    values, labels = np.random.default_rng(0).normal(size=(61, 200)), np.arange(61) // 30
    values[labels == 0, 7] += 5
    values[labels == 0, 9] -= 5
    table = marker_table(values, labels, range(200), list("abc"), 1)
    assert table[["cluster", "direction", "gene"]].to_numpy().tolist() == [
        ["a", "up", 7], ["a", "down", 9], ["b", "up", 9], ["b", "down", 7],
    ]  # fmt: skip


@pytest.mark.parametrize("shape", [(80, 300), (30, 2), (3, 50)])
def test_the_embedding_has_the_variance_of_the_principal_components(shape):
    values, labels = simulate_expression(*shape)
    variances = np.linalg.svd(values - values.mean(axis=0), compute_uv=False) ** 2
    expected = variances[:2] / variances.sum()
    np.testing.assert_allclose(embed(values, labels).shares, expected, atol=1e-4)


def test_tsne_keeps_neighbours_as_well_as_that_of_scikit_learn():
    values, _ = simulate_expression(200, 30, 6, effect=4)
    values = values - values.mean(axis=0)
    peer = TSNE(random_state=0).fit_transform(values)
    assert trustworthiness(values, tsne(values)) > trustworthiness(values, peer) - 0.01


def test_a_rare_cluster_stays_in_the_embedding_of_a_large_cohort():
    values = np.random.default_rng(0).normal(size=(50_000, 3))
    rows = embed(values, (np.arange(50_000) < 5).astype(int)).rows
    assert rows[:5].tolist() == [0, 1, 2, 3, 4]
    assert len(rows) < 1400
