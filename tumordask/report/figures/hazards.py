"""A forest plot of the Cox model, for each set of patients side by side."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tumordask.analysis.findings import Findings
from tumordask.report.canvas import Canvas, short, styled
from tumordask.report.figures.survival import write_title
from tumordask.report.palette import INK, MUTED, look_of
from tumordask.report.phrases import interval

_LEFT, _ROOM, _TOP, _ROW = 2.2, 6.8, 0.45, 0.2
_MAX_RATIO = 100.0


@styled()
def draw_hazards(findings: Findings) -> Canvas:
    tables = [each.hazards.table.set_index(["variable", "level"]) for each in findings.comparisons]
    terms, names = list(tables[0].index), findings.result.cluster_names
    canvas, room = Canvas(_TOP + _ROW * len(terms) + 0.5), _ROOM / len(tables)
    for place, (variable, level) in enumerate(terms):
        label = f"{short(variable, max(14, 30 - len(level)))}: {short(level, 18)}"
        canvas.write(0.05, _TOP + _ROW * (place + 0.5), label)
    for index, (comparison, table) in enumerate(zip(findings.comparisons, tables, strict=True)):
        left, width, hazards = _LEFT + room * index, min(room - 1.6, 4.2), comparison.hazards
        write_title(canvas, left, comparison, hazards.patients, "all clusters", hazards.p)
        axes = canvas.panel(left, _TOP, width, _ROW * len(terms))
        _scale(axes, pd.concat(tables), len(terms))
        for row in table.itertuples():
            line, (variable, level) = terms.index(row.Index) + 0.5, row.Index
            colour = look_of(names.index(level)).colour if variable == terms[0][0] else INK
            words = _interval(axes, row, line, colour)
            canvas.write(
                left + width + 0.1, _TOP + _ROW * line, words, color=MUTED if row.note else INK
            )
    return canvas


def _scale(axes: Axes, estimates: pd.DataFrame, rows: int) -> None:
    """Set a logarithmic scale that holds the intervals, with the axis at a ratio of 1."""
    bounds = estimates[["lower", "upper"]].to_numpy().clip(1 / _MAX_RATIO, _MAX_RATIO)
    low, high = np.nanmin([0.5, *bounds[:, 0]]) / 1.15, np.nanmax([2, *bounds[:, 1]]) * 1.15
    ticks = (2.0, 5.0, 10.0)[np.searchsorted([30, 1000], high / low)] ** np.arange(-4, 5)
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    axes.set_xticks(np.log(ticks), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=np.log([low, high]), ylim=(rows, 0), yticks=[], xlabel="Hazard ratio (95% CI)")
    axes.spines["left"].set(position=("data", 0), linestyle=":")


def _interval(axes: Axes, row: Any, line: float, colour: str) -> str:
    """Draw one hazard ratio, and return it in words."""
    if row.note:
        if row.note == "baseline":
            axes.plot(0, line, "s", color=colour, markersize=5, markerfacecolor="white", zorder=3)
        return str(row.note)
    points = np.log([row.lower, row.hazard_ratio, row.upper])
    axes.plot(points, [line] * 3, "s-", markevery=[1], color=colour, markersize=5, linewidth=1.3)
    return interval(row.hazard_ratio, row.lower, row.upper)
