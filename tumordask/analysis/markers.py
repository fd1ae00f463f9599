"""The genes that mark each cluster, by effect size.

There are no p-values: these genes defined the clusters, so a test on the same samples would
call them significant even in noise.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tumordask.values.arrays import Array

MIN_SAMPLES = 2  # one sample has no spread to measure an effect against
_BLOCK = 2048
_COLUMNS = ["cluster", "direction", "gene", "hedges_g", "auc", "difference", "mean", "lead"]


def marker_table(
    values: Array, labels: Array, genes: Sequence[str], names: Sequence[str], count: int
) -> pd.DataFrame:
    """Return the `count` most raised and most lowered genes of each cluster, against the rest.

    Parameters
    ----------
    values : (n, m) array
    labels : (n,) array of positions in `names`
    genes : (m,) ids

    Returns
    -------
    DataFrame
        `hedges_g` is the difference of means in pooled standard deviations, and ranks the genes.
        `auc` is the chance that a sample of the cluster exceeds one outside it. `lead` is the
        difference from the mean of the nearest rival: the highest other cluster for a raised gene,
        the lowest for a lowered one.
    """
    n, sizes = len(labels), np.bincount(labels, minlength=len(names))
    centre, means, scatter = _moments(values, labels, sizes)
    parts = []
    for cluster in np.flatnonzero((sizes >= MIN_SAMPLES) & (sizes < n)):
        difference = means[cluster] * n / (n - sizes[cluster])
        effect = _hedges_g(difference, scatter, sizes[cluster], n)
        rivals = means[(sizes > 0) & (np.arange(len(sizes)) != cluster)]
        for direction, sign in (("up", 1), ("down", -1)):
            top = np.argsort(-sign * effect, kind="stable")[:count]
            top = top[sign * effect[top] > 0]
            lead = means[cluster, top] - sign * (sign * rivals[:, top]).max(axis=0)
            mean = centre[top] + means[cluster, top]
            parts.append(
                pd.DataFrame(
                    {
                        "cluster": cluster,
                        "direction": direction,
                        "gene": top,
                        "hedges_g": effect[top],
                    }
                    | {"difference": difference[top], "mean": mean, "lead": lead}
                )
            )
    if not parts:
        return pd.DataFrame(columns=_COLUMNS)
    table = pd.concat(parts, ignore_index=True)
    table["auc"] = _auc(
        values, labels, sizes, table["cluster"].to_numpy(), table["gene"].to_numpy()
    )
    table["cluster"] = np.array(names, object)[table["cluster"]]
    table["gene"] = np.array(genes, object)[table["gene"]]
    return table[_COLUMNS]


def _moments(values: Array, labels: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """Return each gene's mean, the clusters' means less that, and its sum of squares about it."""
    centre = values.mean(axis=0, dtype=np.float64)
    sums, scatter = np.zeros((len(sizes), len(centre))), np.zeros(len(centre))
    for start in range(0, len(values), _BLOCK):
        block = values[start : start + _BLOCK] - centre
        sums += np.eye(len(sizes))[labels[start : start + _BLOCK]].T @ block
        scatter += np.einsum("ij,ij->j", block, block)
    return centre, sums / np.maximum(sizes, 1)[:, None], scatter


def _hedges_g(difference: Array, scatter: Array, size: int, n: int) -> Array:
    within = scatter - difference**2 * (size * (n - size) / n)
    variance = np.maximum(within, 1e-12 * scatter + 1e-300) / (n - 2)
    return difference / np.sqrt(variance) * (1 - 3 / (4 * n - 9))


def _auc(values: Array, labels: Array, sizes: Array, clusters: Array, genes: Array) -> Array:
    """Return the area under the ROC curve of each gene for its cluster, from sums of ranks."""
    distinct, position = np.unique(genes, return_inverse=True)
    rank_sums = np.empty((len(distinct), len(sizes)))
    for index, gene in enumerate(distinct):
        _, level, ties = np.unique(values[:, gene], return_inverse=True, return_counts=True)
        ranks = np.cumsum(ties) - (ties - 1) / 2
        rank_sums[index] = np.bincount(labels, ranks[level], len(sizes))
    size = sizes[clusters]
    return (rank_sums[position, clusters] - size * (size + 1) / 2) / (size * (len(labels) - size))
