"""Kaplan-Meier curves with their numbers at risk, for each set of patients side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tumordask.analysis.findings import Findings
from tumordask.report.canvas import LINE, Canvas, short, styled
from tumordask.report.palette import MUTED, Look, look_of
from tumordask.report.phrases import p_value
from tumordask.values.arrays import Array

if TYPE_CHECKING:
    from tumordask.analysis.survival import Comparison

_LEFT, _ROOM, _RISK_TOP = 1.75, 7.4, 3.9
_MAX_MARKED, _MAX_STEPS = 2000, 10_000  # patients and steps in a panel, to bound the page's size


@styled()
def draw_curves(findings: Findings) -> Canvas:
    assert findings.survival is not None
    everyone, endpoint = findings.comparisons[0], findings.survival.endpoint
    names = findings.result.cluster_names
    looks = {name: look_of(names.index(name)) for name in everyone.medians["cluster"]}
    end = 1.02 * everyone.patients["time"].max() or 1
    ticks, room = _ticks(end, endpoint.unit), _ROOM / len(findings.comparisons)
    canvas, width = Canvas(_RISK_TOP + LINE * len(looks)), min(room - 0.5, 6.0)
    for index, comparison in enumerate(findings.comparisons):
        left = _LEFT + room * index
        axes = canvas.panel(left, 0.45, width, 2.7)
        axes.set(xticks=ticks, xlim=(0, end), xlabel=f"Time ({endpoint.unit or 'unit not stated'})")
        axes.set(yticks=np.linspace(0, 1, 5), ylim=(0, 1.03))
        axes.set(ylabel="" if index else endpoint.name.partition(" (")[0].capitalize())
        write_title(canvas, left, comparison, len(comparison.patients), "log-rank", comparison.p)
        for name, group in comparison.patients.groupby("cluster", observed=True):
            steps = comparison.curves[comparison.curves["cluster"] == name]
            _curve(axes, steps, group, looks[name], _MAX_STEPS // len(looks))
            if len(everyone.patients) <= _MAX_MARKED:
                _mark_censored(axes, steps, group, looks[name])
            _at_risk(
                canvas, group["time"], ticks, left + width * ticks / end, list(looks).index(name)
            )
    _legend(canvas, looks)
    return canvas


def write_title(
    canvas: Canvas, left: float, comparison: Comparison, n: int, test: str, p: float
) -> None:
    canvas.write(left, 0.12, comparison.title.capitalize(), weight="bold")
    canvas.write(left, 0.29, f"n = {n:,}; {test} {p_value(p)}", color=MUTED)


def _ticks(end: float, unit: str) -> Array:
    """Return round times; whole years, where many months are shown."""
    steps: Sequence[float] = [1.2, 2.4, 3.6, 6, 10] if unit == "months" and end > 48 else [1, 2, 5]
    ticks = np.array(MaxNLocator(6, steps=steps).tick_values(0, end))
    return ticks[(ticks >= 0) & (ticks <= end)]


def _curve(axes: Axes, steps: pd.DataFrame, group: pd.DataFrame, look: Look, most: int) -> None:
    times, levels = np.append(0, steps["time"]), np.append(1, steps["survival"])
    kept = np.linspace(0, len(times) - 1, min(len(times), most)).round().astype(int)
    line = [*times[kept], group["time"].max()], [*levels[kept], levels[-1]]
    axes.step(*line, where="post", color=look.colour, linestyle=look.dashes, linewidth=1.5)


def _mark_censored(axes: Axes, steps: pd.DataFrame, group: pd.DataFrame, look: Look) -> None:
    censored = group["time"][group["event"] == 0]
    heights = np.append(1, steps["survival"])[np.searchsorted(steps["time"], censored, "right")]
    axes.plot(censored, heights, "|", color=look.colour, markersize=4.5, mew=0.7)


def _at_risk(canvas: Canvas, times: pd.Series, ticks: Array, places: Array, line: int) -> None:
    for tick, place in zip(ticks, places, strict=True):
        canvas.write(place, _RISK_TOP + LINE * line, f"{(times >= tick).sum():,}", ha="center")


def _legend(canvas: Canvas, looks: dict[str, Look]) -> None:
    canvas.write(0.05, _RISK_TOP - LINE, "Number at risk", weight="bold")
    for line, (name, look) in enumerate(looks.items()):
        middle = _RISK_TOP + LINE * line
        canvas.stroke([0.05, 0.3], [middle] * 2, color=look.colour, linestyle=look.dashes, lw=2)
        canvas.write(0.36, middle, short(name, 17))
