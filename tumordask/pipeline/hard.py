"""Hard constraints: keep every pair and every label, after any method, or refuse."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from time import monotonic

import numpy as np

from tumordask.kernels.colouring import any_colouring, cheapest_colouring, peel
from tumordask.kernels.links import graph_of, must_link_groups, shortest_chain
from tumordask.kernels.memberships import siding_with
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError, TumordaskError
from tumordask.values.notice import Notice
from tumordask.values.prior import Prior
from tumordask.values.result import Clustering
from tumordask.values.wording import counted

TIME_LIMIT = 60.0  # seconds, for the best assignment and again for any assignment
_QUICK = 3.0  # seconds, for the check that comes before the clustering
_SHOWN = 20  # pairs in one message
_REMEDY = "correct the prior knowledge, or use soft constraints, which may overrule some of it."


def check_hard_constraints(prior: Prior, k: int, samples: Sequence[str]) -> None:
    """Refuse knowledge that no k clusters can keep. A search that is not quick is left to later."""
    knowledge = _Knowledge(prior, k, samples)
    if len(peel(knowledge.costs, knowledge.edges)[1]):
        with suppress(TimeoutError):
            if any_colouring(knowledge.costs, knowledge.edges, _QUICK) is None:
                raise knowledge.too_few_clusters()


def fewest_clusters(prior: Prior, most: int, samples: Sequence[str]) -> int:
    """Return the smallest k, up to `most`, that the knowledge does not plainly rule out."""
    for k in range(max(1, len(prior.classes)), most):
        with suppress(InputError):
            check_hard_constraints(prior, k, samples)
            return k
    return most


def enforce(
    clustering: Clustering, prior: Prior, samples: Sequence[str], seconds: float = TIME_LIMIT
) -> Clustering:
    """Return the likeliest assignment, by the method's memberships, that keeps all of `prior`."""
    found, membership = clustering.labels, clustering.membership
    knowledge = _Knowledge(prior, membership.shape[1], samples)
    surprise = -np.log(membership.astype(np.float64) + 1e-3)
    surprise[np.arange(len(found)), found] = surprise.min(axis=1) - 1e-3  # ties keep their call
    labels, notices = knowledge.assign(surprise, seconds)
    membership = siding_with(labels, membership.T).T
    moved = counted(int((labels != found).sum()), "sample")
    kept = Notice(f"All prior knowledge was kept, as hard constraints. That moved {moved}.")
    notices = (*clustering.notices, kept, *notices)
    return replace(clustering, labels=labels, membership=membership, notices=notices)


class _Knowledge:
    """Prior knowledge as a colouring problem, in which each must-linked group is one node.

    Class c is an extra sample n + c, must-linked to those that carry its label.
    """

    def __init__(self, prior: Prior, k: int, samples: Sequence[str]) -> None:
        self.n, self.k, self.classes, self.samples = len(prior.labels), k, prior.classes, samples
        if len(prior.classes) > k:
            raise InputError(f"k is {k}, but the labels name {len(prior.classes)} classes.")
        labelled = np.flatnonzero(prior.labels >= 0)
        to_class = np.column_stack([labelled, self.n + prior.labels[labelled]])
        joins = np.concatenate([prior.pairs[prior.same], to_class])
        self.joined = graph_of(self.n + len(prior.classes), joins)
        self.groups = must_link_groups(self.joined.shape[0], joins)
        self._refuse_contradictions(apart := prior.pairs[~prior.same])
        self.edges, first = np.unique(np.sort(self.groups[apart]), axis=0, return_index=True)
        self.apart = apart[first]  # the cannot-link behind each edge
        self.costs = np.zeros((self.groups.max() + 1, k))
        self.costs[self.groups[self.n :]] = np.where(np.eye(len(prior.classes), k), 0, np.inf)

    def assign(self, surprise: Array, seconds: float) -> tuple[Array, tuple[Notice, ...]]:
        """Return the samples' clusters, and a warning if the best was not found in time."""
        costs = self.costs.copy()
        np.add.at(costs, self.groups[: self.n], surprise)
        notices: tuple[Notice, ...] = ()
        limit = f"The exact solver for hard constraints reached its time limit of {seconds:g} s"
        for solve in (cheapest_colouring, any_colouring):
            with suppress(TimeoutError):
                colours = solve(costs, self.edges, seconds)
                if colours is None:
                    raise self.too_few_clusters()
                return colours[self.groups[: self.n]], notices
            notices = (Notice(f"{limit}: a likelier assignment that keeps them may exist.", True),)
        raise TumordaskError(
            f"{limit}, and neither found {self.k} clusters that keep them all nor proved that "
            "there are none. Raise k, or use soft constraints."
        )

    def _refuse_contradictions(self, apart: Array) -> None:
        inside = apart[self.groups[apart[:, 0]] == self.groups[apart[:, 1]]]
        if len(inside):
            first, second = (self.samples[end] for end in inside[0])
            raise InputError(
                f"The hard constraints contradict each other: {first} and {second} are "
                f"cannot-linked, but joined by the chain {self._chain(*inside[0])}. "
                f"Either {_REMEDY}"
            )
        of_class = self.groups[self.n :]
        for pair in np.argwhere(np.triu(of_class[:, None] == of_class, 1))[:1]:
            raise InputError(
                "The hard constraints contradict each other: must-links join two classes by the "
                f"chain {self._chain(*(self.n + pair))}. Either {_REMEDY}"
            )

    def _chain(self, start: int, end: int) -> str:
        return " = ".join(
            self.samples[node] if node < self.n else f"(label {self.classes[node - self.n]})"
            for node in shortest_chain(self.joined, start, end)
        )

    def too_few_clusters(self) -> InputError:
        """Return the refusal, which shows cannot-links that conflict and the chains between."""
        apart = self.apart[self._conflict()]
        facts = [f"{self.samples[a]} != {self.samples[b]}" for a, b in apart[:_SHOWN]]
        nodes = np.union1d(apart[:_SHOWN], np.arange(self.n, len(self.groups)))
        for a, b in pairwise(nodes[np.argsort(self.groups[nodes], kind="stable")]):
            facts += [self._chain(a, b)] if self.groups[a] == self.groups[b] else []
        more = f"; and {len(apart) - _SHOWN:,} more cannot-links" if len(apart) > _SHOWN else ""
        return InputError(
            f"The hard constraints cannot all be kept with k = {self.k}, since these need more "
            f"clusters (= is a must-link, != a cannot-link): {'; '.join(facts)}{more}. "
            f"Raise k, {_REMEDY}"
        )

    def _conflict(self) -> Array:
        """Return edges that cannot all be kept: none to spare, if a quick search allows."""
        deadline = monotonic() + _QUICK
        needed = np.flatnonzero(np.isin(self.edges, peel(self.costs, self.edges)[1]).all(axis=1))
        nodes, local = np.unique(self.edges[needed], return_inverse=True)
        local, kept = local.reshape(-1, 2), np.arange(len(needed))
        step = len(kept)
        with suppress(TimeoutError):
            while step > 1:
                step, position = (step + 1) // 2, 0
                while position < len(kept) and monotonic() < deadline:
                    rest = np.delete(kept, slice(position, position + step))
                    left = deadline - monotonic()
                    if any_colouring(self.costs[nodes], local[rest], left) is None:
                        kept = rest
                    else:
                        position += step
        return needed[kept]
