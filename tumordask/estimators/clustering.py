"""`TumorClustering`, and `load`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from tumordask.analysis import calls
from tumordask.analysis.questions import suggest
from tumordask.estimators.notices import warn
from tumordask.io.memory import as_cohort
from tumordask.io.store import load_result, read_header, store_at
from tumordask.pipeline.knowledge import build_prior
from tumordask.values.arrays import Array
from tumordask.values.predicting import Predicting
from tumordask.values.preparing import Preparing
from tumordask.values.result import Result
from tumordask.values.settings import CRITERIA, Settings
from tumordask.workflows.execute import fit_cohort
from tumordask.workflows.fit import examine
from tumordask.workflows.predict import Prediction, predict

GeneList = str | PathLike[str] | Sequence[str] | None


class TumorClustering(ClusterMixin, BaseEstimator):
    """Find tumour subtypes in expression data, guided by pairs or labels where there are some.

    Parameters
    ----------
    n_clusters : int or "auto"
        With "auto", `n_clusters_ == 1` means that no subtypes were found.
    method : str
        "ss-sbnc", or one of the paper's methods.
    n_members : int
        The size B of the ensemble.
    random_state : int, RandomState or None
        One seed gives one result, on threads and on any cluster.
    client : None, str or distributed.Client
        This machine's threads, a scheduler's address, or a client, which is left open.
    store : path, URL or None
        A folder for the run, which `load` opens, and from which a broken fit resumes.
    constraints : {"soft", "hard"}
        Soft knowledge can be overruled; hard knowledge is kept whole, or refused.
    max_clusters : int
        The largest k that "auto" considers.
    criteria, selection, n_selected, penalty, gamma
        The paper's parameters: see docs/paper-methods.md.
    scale, depth, top_genes, genes, exclude_genes, max_missing, min_detected
        Overrides of the rules of preparation: see docs/preparation.md.

    Attributes
    ----------
    labels_ : (n_samples,) int
        -1 for a sample that was left out, as constant or nearly empty.
    cluster_names_ : tuple of str
        The name of each label: a labelled class, or a number by size.
    membership_ : (n_samples, n_clusters_) float
    confidence_ : (n_samples,) float
        The chance that a call is right where `result_.calibrated`, otherwise agreement.
    n_clusters_ : int
    consensus_ : (n, n) array-like, read lazily
        It covers the samples that were not left out.
    choice_ : KChoice or None
        The evidence for every k, where k was chosen.
    support_ : Support or None
        Whether expression bears out the prior knowledge, where there is some.
    notices_ : tuple of Notice
        What was done to the values, and what to beware of.
    result_ : Result
        Everything that the fit found.
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        method: str = "ss-sbnc",
        n_members: int = 100,
        random_state: Any = 0,
        client: Any = None,
        store: str | PathLike[str] | None = None,
        constraints: str = "soft",
        max_clusters: int = 10,
        criteria: Sequence[str] = CRITERIA,
        selection: str = "auto",
        n_selected: int | None = None,
        penalty: float | None = None,
        gamma: float | None = None,
        scale: str = "auto",
        depth: str = "auto",
        top_genes: int | None = None,
        genes: GeneList = None,
        exclude_genes: GeneList = None,
        max_missing: float = Preparing.max_missing,
        min_detected: float = Preparing.min_detected,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.n_members = n_members
        self.random_state = random_state
        self.client = client
        self.store = store
        self.constraints = constraints
        self.max_clusters = max_clusters
        self.criteria = criteria
        self.selection = selection
        self.n_selected = n_selected
        self.penalty = penalty
        self.gamma = gamma
        self.scale = scale
        self.depth = depth
        self.top_genes = top_genes
        self.genes = genes
        self.exclude_genes = exclude_genes
        self.max_missing = max_missing
        self.min_detected = min_detected

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        must_link: Any = None,
        cannot_link: Any = None,
        known_labels: Any = None,
    ) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : (n_samples, n_genes)
            Values as published: an array, sparse matrix, DataFrame, AnnData, Dask or zarr array,
            or what `read_expression` returns.
        y : ignored
        must_link, cannot_link : (p, 2)
            Positions, or sample ids where `X` has ids.
        known_labels : sequence, Series or dict
            One label a sample with -1, None or NaN for unknown, or labels by id.
        """
        settings = self._group(Settings, seed=self._seed())
        preparing = self._group(Preparing)
        cohort = as_cohort(X)
        prior, notices = build_prior(cohort, must_link, cannot_link, known_labels)
        where = {"client": self.client, "store": self.store}
        result = fit_cohort(cohort.noting(*notices), prior, settings, preparing, **where)
        warn(result.notices)
        return self._adopt(result)

    def predict(self, X: Any, **matching: Any) -> Array:
        """Return the subtype of each new sample, or -1 for one that cannot be placed.

        `matching` takes `reference`, `probes` and `min_overlap`: see docs/predict.md.
        """
        return self._prediction(X, matching).labels

    def predict_proba(self, X: Any, **matching: Any) -> Array:
        """Return the (n_samples, n_clusters_) chances of the subtypes, as `predict` sees them."""
        return self._prediction(X, matching).probabilities

    def assignments(self) -> pd.DataFrame:
        """Return the table of `assignments.csv`: each sample's cluster, confidence and flags."""
        return calls.assignments(self._result())

    def suspects(self) -> pd.DataFrame:
        """Return the pairs and labels: those overruled, then the rest, the most doubted first."""
        return calls.suspects(self._result())

    def stability(self) -> pd.DataFrame:
        """Return each cluster's stability under resampling. It costs about another fit, once."""
        result = self._result()
        self._adopt(examine(result))
        warn(self.notices_[len(result.notices) :])
        return calls.cluster_stability(self.result_)

    def suggest(self, count: int | None = None, kind: str = "pairs") -> pd.DataFrame:
        """Return the "pairs" or the "samples" that an expert should judge next."""
        return suggest(self._result(), count, kind)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        # scikit-learn's checks read these tags of anything with `predict_proba`.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_clusters != 2)
        return tags

    def _result(self) -> Result:
        check_is_fitted(self)
        return self.result_

    def _prediction(self, X: Any, matching: Mapping[str, Any]) -> Prediction:
        prediction = predict(self._result(), as_cohort(X), Predicting(**matching))
        warn(prediction.notices, stacklevel=4)
        return prediction

    def _seed(self) -> Any:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        return self.random_state

    def _group[Group: (Settings, Preparing)](self, group: type[Group], **given: Any) -> Group:
        own = {
            each.name: getattr(self, each.name) for each in fields(group) if each.name not in given
        }
        return group(**own, **given)

    def _adopt(self, result: Result) -> Self:
        def for_all_samples(values: Array, left_out: float) -> Array:
            whole = np.full((len(result.samples), *values.shape[1:]), left_out, values.dtype)
            whole[result.prepared.rows] = values
            return whole

        self.result_ = result
        self.labels_ = for_all_samples(result.clustering.labels, -1)
        self.membership_ = for_all_samples(result.clustering.membership, np.nan)
        self.confidence_ = for_all_samples(result.confidence, np.nan)
        self.cluster_names_ = result.cluster_names
        self.n_clusters_ = len(result.cluster_names)
        self.consensus_ = result.clustering.consensus
        self.choice_ = result.choice
        self.support_ = result.trust.support if result.trust else None
        self.notices_ = result.notices
        self.n_features_in_ = len(result.prepared.recipe.columns)
        return self


def load(folder: str | PathLike[str]) -> TumorClustering:
    """Open a finished run as a fitted `TumorClustering`. Nothing is unpickled."""
    result = load_result(folder)
    settings = dict(vars(result.settings))
    preparing = (read_header(store_at(folder)) or {})["parameters"]["preparing"]
    model = TumorClustering(random_state=settings.pop("seed"), **settings, **preparing)
    return model._adopt(result)
