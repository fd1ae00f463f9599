"""What a clustering found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from tumordask.values.arrays import Array, Matrix
from tumordask.values.notice import Notice
from tumordask.values.prepared import Prepared
from tumordask.values.prior import Prior
from tumordask.values.settings import Settings
from tumordask.values.trust import Stability, Trust

if TYPE_CHECKING:
    import pandas as pd


class Consensus(Protocol):
    """The (n, n) consensus matrix, read lazily: slice it, or pass it to `numpy.asarray`."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, selection: Any) -> Any: ...

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...


@dataclass(frozen=True, eq=False)
class Clustering:
    """A method's answer. Cluster c is the labelled class c, for as many classes as there are."""

    labels: Array  # (n,) int64 in 0..k-1
    membership: Array  # (n, k) float32 given expression and prior knowledge; rows sum to 1
    factor: Matrix  # (n, columns) float32 F; the consensus matrix is F @ F.T
    consensus: Consensus
    evidence: Array | None = None  # (n, k) as membership, each sample's own knowledge left out
    error_rate: float = 0.0  # the estimated share of wrong pairs
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class KChoice:
    """The evidence for each number of clusters."""

    k: int
    rule: str  # one sentence on how k was chosen
    candidates: Array  # (r,) the values of k that were considered
    evidence: dict[str, Array]  # each measure's readable name -> (r,) values; the decisive first


@dataclass(frozen=True, eq=False)
class Result:
    """A finished fit: all that the store holds, and all that the analyses need.

    Arrays cover the n clustered samples, which are `samples[prepared.rows]`.
    """

    settings: Settings
    samples: list[str]  # every sample of the cohort, in input order
    annotations: pd.DataFrame  # one row for each of `samples`
    prepared: Prepared
    prior: Prior
    clustering: Clustering
    cluster_names: tuple[str, ...]  # a labelled class's name, or a number from 1 by size
    confidence: Array  # (n,)
    calibrated: bool  # whether `confidence` is the chance of a right call, or only agreement
    choice: KChoice | None = None  # None where k was given
    trust: Trust | None = None  # None without prior knowledge
    stability: Stability | None = None  # None until `workflows.fit.examine` has measured it
    prior_columns: tuple[str, ...] = ()  # annotations that served as prior knowledge
    notices: tuple[Notice, ...] = ()  # of every step, in order
    n_input_notices: int = 0  # the first of them, which do not depend on the clustering
    input_hash: str = ""
    seconds: dict[str, float] = field(default_factory=dict)  # by stage

    @property
    def clustered_samples(self) -> list[str]:
        return [self.samples[row] for row in self.prepared.rows]
