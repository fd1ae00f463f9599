"""Pairs of samples as a graph."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from tumordask.values.arrays import Array


def graph_of(n: int, edges: Array) -> csr_array:
    """Return the symmetric (n, n) adjacency matrix of (p, 2) `edges`."""
    ends = np.concatenate([edges, edges[:, ::-1]]).astype(np.int32).T
    return csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(n, n))


def must_link_groups(n: int, edges: Array) -> Array:
    """Number the connected components, so that points joined by a chain share a number."""
    if not len(edges):
        return np.arange(n)
    return connected_components(graph_of(n, edges), directed=False)[1].astype(np.int64)


def shortest_chain(graph: csr_array, start: int, end: int) -> list[int]:
    """Return the nodes on a shortest path between two connected nodes, both included."""
    predecessors = breadth_first_order(graph, end)[1]
    chain = [start]
    while chain[-1] != end:
        chain.append(int(predecessors[chain[-1]]))
    return chain
