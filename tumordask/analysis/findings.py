"""What a finished clustering means: its markers, and its relation to the annotations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tumordask.analysis.annotations import Annotations, check_survival_options, understand
from tumordask.analysis.associations import association_table
from tumordask.analysis.calls import overruled
from tumordask.analysis.columns import holds_groups
from tumordask.analysis.confounders import (
    MEASURED_DEPTH,
    Check,
    check_confounders,
    confounding_notices,
)
from tumordask.analysis.markers import marker_table
from tumordask.values.arrays import Array
from tumordask.values.notice import Notice
from tumordask.values.reporting import Reporting
from tumordask.values.result import Result

if TYPE_CHECKING:
    from tumordask.analysis.survival import Comparison, Survival


@dataclass(frozen=True, eq=False)
class Findings:
    """The analyses of one result. Each is made when it is first asked for."""

    result: Result
    reporting: Reporting

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.result.clustering.labels, minlength=len(self.result.cluster_names))

    @property
    def has_subtypes(self) -> bool:
        return bool(np.count_nonzero(self.sizes) > 1)

    @cached_property
    def markers(self) -> pd.DataFrame:
        prepared, labels = self.result.prepared, self.result.clustering.labels
        names, count = self.result.cluster_names, self.reporting.n_markers
        return marker_table(prepared.values, labels, prepared.genes, names, count)

    @cached_property
    def annotations(self) -> Annotations:
        result = self.result
        table = result.annotations.set_axis(result.samples).iloc[result.prepared.rows]
        if result.prepared.library_sizes is not None:
            table = table.assign(**{MEASURED_DEPTH: result.prepared.library_sizes})
        return understand(table, self.reporting)

    @cached_property
    def prior_columns(self) -> tuple[str, ...]:
        """The columns that were read as labels, and those that repeat the labels word for word."""
        prior = self.result.prior
        labelled = prior.labels >= 0
        classes = np.array([name.casefold() for name in prior.classes], object)[
            prior.labels[labelled]
        ]
        return tuple(
            name
            for name, column in self.annotations.columns.items()
            if name in self.result.prior_columns or _repeats(column[labelled], classes)
        )

    @cached_property
    def associations(self) -> pd.DataFrame:
        labels, names = self.result.clustering.labels, self.result.cluster_names
        return association_table(self.annotations, labels, names, self.prior_columns)

    @cached_property
    def confounders(self) -> tuple[Check, ...]:
        return check_confounders(self.associations, self.markers) if self.has_subtypes else ()

    @cached_property
    def guided(self) -> Array:
        """Whether each sample has a label, or is in a pair."""
        guided = self.result.prior.labels >= 0
        guided[self.result.prior.pairs.ravel()] = True
        return guided

    @cached_property
    def overruled(self) -> int:
        """The number of pairs and labels that the clusters do not keep."""
        broken = overruled(self.result.prior, self.result.clustering.labels)
        return sum(int(each.sum()) for each in broken)

    @cached_property
    def survival(self) -> Survival | None:
        endpoint = self.annotations.endpoints.chosen
        if endpoint is None or not self.has_subtypes:
            return None
        from tumordask.analysis.survival import analyse_survival  # statsmodels is slow to import

        codes = pd.Categorical.from_codes(self.result.clustering.labels, self.result.cluster_names)
        clusters = pd.Series(codes, self.annotations.columns.index, name="cluster")
        baseline = self._baseline or self.result.cluster_names[self.sizes.argmax()]
        return analyse_survival(endpoint, self.annotations, clusters, self.guided, baseline)

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return self.survival.comparisons if self.survival else ()

    @property
    def _baseline(self) -> str | None:
        wanted = (self.reporting.baseline_cluster or "").casefold()
        return next((name for name in self.result.cluster_names if name.casefold() == wanted), None)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """What the analyses add to the notices of the fit."""
        if not self.has_subtypes:
            return ()
        notices = [*confounding_notices(self.confounders), *self.annotations.endpoints.notices]
        if self.survival:
            endpoint = self.survival.endpoint
            notices.append(Notice(f"The endpoint is {endpoint.name}. {endpoint.coding}"))
            notices += self.survival.notices
            # The names of the clusters are unknown before the fit, which a typo must not undo.
            if self.reporting.baseline_cluster and not self._baseline:
                wanted = self.reporting.baseline_cluster
                notices.append(
                    Notice(f"No cluster is named {wanted!r}: the baseline is the largest.", True)
                )
        return tuple(notices)


def check_reporting(annotations: pd.DataFrame, reporting: Reporting) -> None:
    """Refuse options that do not fit the annotations, which are indexed by sample id."""
    if reporting != Reporting():
        check_survival_options(understand(annotations, reporting), reporting)


def _repeats(column: pd.Series, classes: Array) -> bool:
    """Numbers are not compared: batches 1 and 2 can match classes 1 and 2, and must be tested."""
    known = column.notna().to_numpy()
    if not holds_groups(column) or not known.any() or all(map(str.isdigit, classes)):
        return False
    return bool(np.mean(column[known].map(str.casefold).to_numpy(object) == classes[known]) >= 0.9)
