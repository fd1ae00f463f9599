"""Kaplan-Meier curves with their numbers at risk, and the hazard ratios beside each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tumordask.analysis.findings import Findings
from tumordask.report.canvas import LINE, Canvas, short, styled
from tumordask.report.palette import INK, MUTED, Look, look_of
from tumordask.report.phrases import number, p_value

if TYPE_CHECKING:
    from tumordask.analysis.survival import Comparison

_LEFT, _ROOM = 1.6, 7.4
_MAX_CENSOR_MARKS, _MAX_STEPS = 300, 1000  # of one curve
_MAX_RATIO = 100.0
_ROW = 0.2


@styled()
def draw_curves(findings: Findings) -> Canvas:
    assert findings.survival is not None
    everyone, endpoint = findings.comparisons[0], findings.survival.endpoint
    names = findings.result.cluster_names
    clusters = list(everyone.medians["cluster"])
    longest = everyone.patients["time"].max() or 1
    steps = [1.2, 2.4, 3.6, 6, 10] if endpoint.unit == "months" and longest > 48 else [1, 2, 5, 10]
    ticks = np.array(MaxNLocator(6, steps=steps).tick_values(0, longest))
    ticks = ticks[(ticks >= 0) & (ticks <= longest)]
    canvas = Canvas(3.95 + LINE * len(clusters))
    room = _ROOM / len(findings.comparisons)
    width = min(room - 0.5, 6.0)
    for index, comparison in enumerate(findings.comparisons):
        left = _LEFT + room * index + 0.15
        axes = canvas.panel(left, 0.45, width, 2.7)
        axes.set(
            xlim=(0, 1.02 * longest), ylim=(0, 1.03), xticks=ticks, yticks=[0, 0.25, 0.5, 0.75, 1]
        )
        axes.set(xlabel=f"Time ({endpoint.unit or 'unit not stated'})")
        axes.set(ylabel="" if index else endpoint.name.partition(" (")[0].capitalize())
        _title(canvas, left, comparison, len(comparison.patients), "log-rank", comparison.p)
        for name, group in comparison.patients.groupby("cluster", observed=True):
            steps_of = comparison.curves[comparison.curves["cluster"] == name]
            _curve(axes, steps_of, group, look_of(names.index(name)))
            middle = 3.9 + LINE * clusters.index(name)
            for tick in ticks:
                at_risk = f"{(group['time'] >= tick).sum():,}"
                canvas.write(left + width * tick / (1.02 * longest), middle, at_risk, ha="center")
    canvas.write(0.05, 3.9 - LINE, "Number at risk", weight="bold")
    for line, name in enumerate(clusters):
        look, middle = look_of(names.index(name)), 3.9 + LINE * line
        canvas.stroke(
            [0.05, 0.3], [middle] * 2, color=look.colour, linestyle=look.dashes, linewidth=2
        )
        canvas.write(0.36, middle, short(name, 17))
    return canvas


def _title(
    canvas: Canvas, left: float, comparison: Comparison, n: int, test: str, p: float
) -> None:
    canvas.write(left, 0.12, comparison.title.capitalize(), weight="bold")
    canvas.write(left, 0.29, f"n = {n:,}; {test} {p_value(p)}", color=MUTED)


def _curve(axes: Axes, steps: pd.DataFrame, group: pd.DataFrame, look: Look) -> None:
    times, levels = np.append(0, steps["time"]), np.append(1, steps["survival"])
    kept = np.linspace(0, len(times) - 1, min(len(times), _MAX_STEPS)).round().astype(int)
    line = [*times[kept], group["time"].max()], [*levels[kept], levels[-1]]
    axes.step(*line, where="post", color=look.colour, linestyle=look.dashes, linewidth=1.5)
    censored = group["time"][group["event"] == 0].to_numpy()
    if len(censored) <= _MAX_CENSOR_MARKS:
        heights = levels[np.searchsorted(times, censored, "right") - 1]
        axes.plot(censored, heights, "|", color=look.colour, markersize=4.5, mew=0.7)


@styled()
def draw_hazards(findings: Findings) -> Canvas:
    names = findings.result.cluster_names
    tables = [each.hazards.table.set_index(["variable", "level"]) for each in findings.comparisons]
    terms = list(tables[0].index)
    bounds = pd.concat(tables)[["lower", "upper"]].to_numpy().clip(1 / _MAX_RATIO, _MAX_RATIO)
    limits = np.nanmin([0.5, *bounds[:, 0]]) / 1.15, np.nanmax([2, *bounds[:, 1]]) * 1.15
    step = (2.0, 5.0, 10.0)[np.searchsorted([30, 1000], limits[1] / limits[0])]
    ticks = step ** np.arange(-4, 5)
    canvas = Canvas(0.95 + _ROW * len(terms))
    for place, (variable, level) in enumerate(terms):
        label = f"{short(variable, max(14, 30 - len(level)))}: {short(level, 18)}"
        canvas.write(0.05, 0.45 + _ROW * (place + 0.5), label)
    room = 6.8 / len(tables)
    for index, (comparison, table) in enumerate(zip(findings.comparisons, tables, strict=True)):
        left, width, hazards = 2.2 + room * index, min(room - 1.6, 4.2), comparison.hazards
        _title(canvas, left, comparison, hazards.patients, "all clusters", hazards.p)
        axes = canvas.panel(left, 0.45, width, _ROW * len(terms))
        axes.set_xticks(np.log(ticks), [f"{tick:g}" for tick in ticks])
        axes.set(
            xlim=np.log(limits), ylim=(len(terms), 0), yticks=[], xlabel="Hazard ratio (95% CI)"
        )
        axes.spines["left"].set(position=("data", 0), linestyle=":")
        for row in table[table.index.isin(terms)].itertuples():
            line, (variable, level) = terms.index(row.Index) + 0.5, row.Index
            colour = look_of(names.index(level)).colour if variable == terms[0][0] else INK
            estimate = _interval(axes, row, line, colour)
            canvas.write(
                left + width + 0.1, 0.45 + _ROW * line, estimate, color=MUTED if row.note else INK
            )
    return canvas


def _interval(axes: Axes, row: Any, line: float, colour: str) -> str:
    """Draw one hazard ratio, and return it in words."""
    if row.note:
        if row.note == "baseline":
            axes.plot(0, line, "s", color=colour, markersize=5, markerfacecolor="white", zorder=3)
        return str(row.note)
    points = np.log([row.lower, row.hazard_ratio, row.upper])
    axes.plot(points, [line] * 3, "s-", markevery=[1], color=colour, markersize=5, linewidth=1.3)
    return f"{number(row.hazard_ratio)} ({number(row.lower)}–{number(row.upper)})"
