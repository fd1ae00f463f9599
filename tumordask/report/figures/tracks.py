"""The strips of annotations above the consensus heatmap, and their legends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array

from tumordask.analysis.columns import holds_groups
from tumordask.analysis.findings import Findings
from tumordask.report.canvas import LINE, Canvas, short
from tumordask.report.palette import GROUP_COLOURS, INK, MISSING, OTHER_GROUPS, look_of
from tumordask.report.phrases import confidence_word, number
from tumordask.values.arrays import Array

_AUTOMATIC_TRACKS, _MAX_GROUPS = 4, 20
_GIVEN = "given label"
_MEASURE_COLOURS = LinearSegmentedColormap.from_list("", ["#e6e9ed", INK])


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    pixels: Array  # (c, 4) colours
    keys: dict[str, str]  # group -> colour
    ends: tuple[str, str] | None = None  # of the colour map, for a measurement

    @property
    def legend_height(self) -> float:
        lines = 2 if self.ends else len(self.keys)
        return LINE * (lines + 1.5) if lines else 0

    def draw_legend(self, canvas: Canvas, left: float, top: float) -> None:
        if self.legend_height:
            canvas.write(left, top, short(self.name, 24), weight="bold")
        if self.ends:
            canvas.colour_bar(left, top + 0.11, _MEASURE_COLOURS, self.ends)
        for line, (group, colour) in enumerate(self.keys.items(), 1):
            canvas.key(left, top + LINE * line, short(group, 24), colour)


def tracks_of(findings: Findings, rows: Array) -> list[Track]:
    """Return the tracks of the samples at `rows`: annotations, given labels, and confidence."""
    result, annotations = findings.result, findings.annotations
    names = annotations.tracks or _closest(findings)
    columns = [annotations.columns[name] for name in names]
    if result.prior.has_labels:
        given = pd.Categorical.from_codes(result.prior.labels, result.prior.classes)
        columns.append(pd.Series(given, name=_GIVEN))
    tracks = [
        _groups(column, rows, result.cluster_names)
        if holds_groups(column)
        else _measure(column, rows, *column.quantile([0.02, 0.98], interpolation="nearest"))
        for column in columns
    ]
    confidence = pd.Series(result.confidence, name=confidence_word(result))
    return [*tracks, _measure(confidence, rows, 0, 1)]


def _closest(findings: Findings) -> list[str]:
    """Pick the most associated annotations, but no recoding of another, nor one of many groups."""
    tested = findings.associations.dropna(subset="q")
    names = tested["annotation"][~tested[["samples", "effect", "p"]].round(9).duplicated()]
    columns = (findings.annotations.columns[name] for name in names)
    legible = (each for each in columns if not holds_groups(each) or each.nunique() <= _MAX_GROUPS)
    return [each.name for each in legible][:_AUTOMATIC_TRACKS]


def _groups(column: pd.Series, rows: Array, clusters: Sequence[str]) -> Track:
    """Colour the commonest groups. Groups that are all names of clusters take their colours."""
    levels = list(column.cat.categories)
    numbered = column.name != _GIVEN and any(map(str.isdigit, levels))  # batch 1 is not cluster 1
    if set(levels) <= set(clusters) and not numbered:
        colours = {level: look_of(clusters.index(level)).colour for level in levels}
        keys = {}
    else:
        common = column.value_counts().index[: len(GROUP_COLOURS)]
        colours = dict(
            zip([each for each in levels if each in common], GROUP_COLOURS, strict=False)
        )
        others = len(levels) - len(colours)
        keys = colours | ({f"{others} more": OTHER_GROUPS} if others else {})
    table = to_rgba_array([*(colours.get(level, OTHER_GROUPS) for level in levels), MISSING])
    return Track(str(column.name), table[column.cat.codes.to_numpy()[rows]], keys)


def _measure(column: pd.Series, rows: Array, low: float, high: float) -> Track:
    scaled = (column.to_numpy()[rows] - low) / (high - low or 1)
    pixels = _MEASURE_COLOURS.with_extremes(bad=MISSING)(np.clip(scaled, 0, 1))
    return Track(str(column.name), pixels, {}, (number(low), number(high)))
