"""Exact graph colouring at least cost, which is what hard cannot-links ask for.

`costs` is (nodes, k), and infinite where a node may not take a colour. `edges` is (e, 2).
"""

import time

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye_array, kron

from tumordask.kernels.links import graph_of
from tumordask.values.arrays import Array

_OPTIMAL, _INFEASIBLE = 0, 2  # statuses of `milp`


def cheapest_colouring(costs: Array, edges: Array, seconds: float) -> Array | None:
    """Return the proper colouring of least cost, or None if there is none; or raise TimeoutError.

    The solver sees only edges that some earlier answer broke. An answer that is best for those
    and happens to keep the others is best for all, so the work follows the conflicts, not n.
    """
    deadline = time.monotonic() + seconds
    colours, touched = costs.argmin(axis=1), np.zeros(len(costs), bool)
    while (broken := colours[edges[:, 0]] == colours[edges[:, 1]]).any():
        touched[edges[broken]] = True
        active = edges[touched[edges].all(axis=1)]
        nodes, local = np.unique(active, return_inverse=True)
        solved = _solve(costs[nodes], local.reshape(-1, 2), deadline - time.monotonic(), gap=0)
        if solved is None:
            return None
        colours[nodes] = solved
    return colours


def any_colouring(costs: Array, edges: Array, seconds: float) -> Array | None:
    """Return some cheap proper colouring, or None if there is none; or raise TimeoutError."""
    easy, core = peel(costs, edges)
    colours = np.full(len(costs), -1)
    if len(core):
        inside = np.searchsorted(core, edges[np.isin(edges, core).all(axis=1)])
        solved = _solve(costs[core], inside, seconds, gap=np.inf)
        if solved is None:
            return None
        colours[core] = solved
    graph = graph_of(len(costs), edges)
    for node in easy[::-1]:
        taken = colours[graph.indices[graph.indptr[node] : graph.indptr[node + 1]]]
        options = costs[node].copy()
        options[taken[taken >= 0]] = np.inf
        colours[node] = options.argmin()
    return colours


def peel(costs: Array, edges: Array) -> tuple[Array, Array]:
    """Return the nodes that can always be coloured last, in order of removal, and the rest.

    A node with more colours than neighbours is such a node, and its removal may free others.
    """
    graph = graph_of(len(costs), edges)
    slack = np.isfinite(costs).sum(axis=1) - np.diff(graph.indptr)
    easy = np.flatnonzero(slack > 0).tolist()
    for node in easy:  # the list grows as it is read
        neighbours = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
        slack[neighbours] += 1
        easy.extend(neighbours[slack[neighbours] == 1].tolist())
    return np.array(easy, np.int64), np.flatnonzero(slack <= 0)


def _solve(costs: Array, edges: Array, seconds: float, gap: float) -> Array | None:
    """Solve for one binary variable a node and colour, to within the relative `gap`."""
    if seconds <= 0:
        raise TimeoutError
    (n, k), allowed = costs.shape, np.isfinite(costs)
    ends = np.repeat(np.arange(len(edges)), 2), edges.ravel()
    incidence = csr_array((np.ones(edges.size), ends), shape=(len(edges), n))
    result = milp(
        np.where(allowed, costs, 0).ravel(),
        integrality=np.ones(n * k),
        bounds=Bounds(0, allowed.ravel().astype(float)),
        constraints=[
            LinearConstraint(kron(eye_array(n), np.ones((1, k)), format="csc"), 1, 1),
            LinearConstraint(kron(incidence, eye_array(k), format="csc"), 0, 1),
        ],
        options={"time_limit": seconds, "mip_rel_gap": gap},
    )
    if result.status == _INFEASIBLE:
        return None
    if result.status != _OPTIMAL:
        raise TimeoutError
    return result.x.reshape(n, k).argmax(axis=1)
