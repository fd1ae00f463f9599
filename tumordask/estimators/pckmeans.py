"""PC-KMeans as a scikit-learn clusterer."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from tumordask.estimators.notices import warn
from tumordask.io.memory import as_cohort
from tumordask.kernels.pckmeans import PairwiseKMeans
from tumordask.pipeline.knowledge import build_prior
from tumordask.runtime.blas import one_blas_thread
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.options import check_integer
from tumordask.values.settings import Settings

_FLOATS = [np.float64, np.float32]


class PCKMeans(ClusterMixin, BaseEstimator):
    """K-means that pays a penalty for each broken pair (Basu, Banerjee and Mooney 2004).

    The values are used as given: nothing is logged, scaled or filtered.

    Parameters
    ----------
    n_clusters : int
    penalty : float, optional
        The cost w of a broken pair, or of a labelled sample outside its class's cluster. The
        default is the mean squared norm of the centred samples.
    n_init : int
        The number of starts. The first takes the largest must-link neighbourhoods.
    max_iter : int
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        With `known_labels`, cluster c is the c-th class in sorted order.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    objective_ : float
        Half the squared distances to the centres, plus the penalties.
    objective_history_ : ndarray of shape (n_iter_,)
        The objective after each assignment. It never rises.
    penalty_ : float
    n_iter_ : int

    Examples
    --------
    >>> model = PCKMeans(2, random_state=0).fit([[0], [1], [5], [6]], cannot_link=[(0, 1)])
    >>> bool(model.labels_[0] == model.labels_[1])
    False
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        penalty: float | None = None,
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.penalty = penalty
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        must_link: Any = None,
        cannot_link: Any = None,
        known_labels: Any = None,
    ) -> PCKMeans:
        """Cluster X, (n_samples, n_features). `y` is ignored.

        The prior knowledge is given as to `TumorClustering.fit`.
        """
        points = validate_data(self, X, dtype=_FLOATS, order="C")
        cohort = as_cohort(X if isinstance(X, pd.DataFrame) or hasattr(X, "samples") else points)
        prior, notices = build_prior(cohort, must_link, cannot_link, known_labels)
        warn(notices)
        self._check_parameters(len(points), len(prior.classes))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        with one_blas_thread():
            solver = PairwiseKMeans(points, self.n_clusters, prior, self.penalty)
            found = solver.best_of(self.n_init, rng, self.max_iter)
        self.labels_, self.cluster_centers_, self.penalty_ = *found[:2], solver.penalty
        self.objective_history_ = np.array(found.objectives)
        self.objective_, self.n_iter_ = found.objectives[-1], len(found.objectives)
        return self

    def predict(self, X: Any) -> Array:
        """Return the nearest centre of each sample, (n_samples,). No pairs bind new samples."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=_FLOATS, reset=False)
        return pairwise_distances_argmin(points, self.cluster_centers_)

    def _check_parameters(self, n_samples: int, n_classes: int) -> None:
        check_integer("n_clusters", self.n_clusters, max(1, n_classes), 10_000)
        check_integer("n_init", self.n_init, 1, 10_000)
        check_integer("max_iter", self.max_iter, 1, 1_000_000)
        Settings(penalty=self.penalty)
        if self.n_clusters > n_samples:
            raise InputError(f"n_clusters is {self.n_clusters}, but n_samples={n_samples}.")
