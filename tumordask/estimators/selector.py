"""The eight information criteria as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tumordask.kernels.criteria import relevance, select_features, tertiles
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.options import check_choice, check_integer
from tumordask.values.settings import CRITERIA

_MAX_LEVELS = 256


class InformationSelector(SelectorMixin, BaseEstimator):
    """Pick features greedily by what they tell about a target (Brown et al. 2012).

    Parameters
    ----------
    n_features : int
        How many to pick. If X has fewer, all are kept.
    criterion : {"mim", "mifs", "mrmr", "jmi", "disr", "cife", "icap", "condred"}
    discrete : bool
        Whether the features are categories, at most 256 each. Otherwise each is cut in thirds.

    Attributes
    ----------
    picked_ : ndarray of shape (n_features,)
        The positions of the features, in the order in which they were picked.
    relevance_ : ndarray of shape (n_features_in_,)
        Each feature's mutual information with the target, in nats.
    """

    def __init__(
        self, n_features: int = 100, *, criterion: str = "mrmr", discrete: bool = False
    ) -> None:
        self.n_features = n_features
        self.criterion = criterion
        self.discrete = discrete

    def fit(self, X: Any, y: Any) -> Self:
        """Pick columns of X, (n_samples, n_features_in_), for the classes or clusters `y`."""
        check_integer("n_features", self.n_features, 1, 10_000_000)
        check_choice("criterion", self.criterion, CRITERIA)
        values, classes = validate_data(self, X, y)
        check_classification_targets(classes)
        codes = _categories(values) if self.discrete else tertiles(values)
        target = _categories(classes[:, None], "y")[:, 0]
        self.picked_ = select_features(codes, target, self.n_features, self.criterion)
        self.relevance_ = relevance(codes, target)
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.picked_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _categories(values: Array, name: str = "A discrete feature") -> Array:
    codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in values.T])
    if (levels := codes.max() + 1) > _MAX_LEVELS:
        raise InputError(f"{name} has {levels:,} distinct values, but the limit is {_MAX_LEVELS}.")
    return codes
