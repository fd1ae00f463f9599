"""The figures of a comparison of methods.

`overall` has a row for each amount and method; `by_cohort` has those of the single cohorts.
"""

from typing import Any

import pandas as pd

from tumordask.report.canvas import LINE, Canvas, short, styled
from tumordask.report.palette import INK, MUTED, RULE, look_of

_ROW = 0.24
_MEASURES = {"nmi": "NMI", "ari": "ARI"}


@styled()
def draw_scores(overall: pd.DataFrame, by_cohort: pd.DataFrame) -> Canvas:
    """Show each method's scores and time at one amount of knowledge, the best at the top."""
    ranked = overall.sort_values("nmi", ascending=False, kind="stable")
    height, places = _ROW * len(ranked), range(len(ranked))
    place_of = dict(zip(ranked["method"], places, strict=True))
    canvas = Canvas(height + 1.0)
    canvas.write(0.1, 0.18, "Mean ± sd over repeats. Grey marks are single cohorts.", color=MUTED)
    for place, row in enumerate(ranked.itertuples()):
        middle = 0.4 + _ROW * (place + 0.5)
        canvas.write(0.1, middle, short(row.method, 28), weight="bold")
        canvas.write(2.05, middle, str(row.knowledge), color=MUTED)
    for index, (column, title) in enumerate({**_MEASURES, "seconds": "Seconds a fit"}.items()):
        axes = canvas.panel(3.0 + 2.0 * index, 0.4, 1.8, height)
        axes.set(yticks=[], ylim=(len(ranked) - 0.5, -0.5), xlabel=title)
        axes.plot(by_cohort[column], by_cohort["method"].map(place_of), "|", color=RULE)
        spread = ranked[f"{column}_sd"].fillna(0) if column in _MEASURES else None
        axes.errorbar(ranked[column], places, xerr=spread, fmt="o", color=INK, ms=3.5, lw=1)
        axes.set_xlim(min(0, by_cohort[column].min()), 1.03 if column in _MEASURES else None)
    return canvas


@styled()
def draw_knowledge(overall: pd.DataFrame) -> Canvas:
    """Show the scores over the amount of prior knowledge."""
    curves = overall.groupby("method", sort=False)
    canvas = Canvas(max(3.6, LINE * curves.ngroups + 0.5))
    for index, (column, title) in enumerate(_MEASURES.items()):
        axes = canvas.panel(0.6 + 3.35 * index, 0.2, 2.7, 2.8)
        for number, (_, curve) in enumerate(curves):
            look = look_of(number)
            pen: Any = {"color": look.colour, "marker": look.marker, "ls": look.dashes, "ms": 3.5}
            spread = curve[f"{column}_sd"].fillna(0)
            axes.errorbar(curve["amount"], curve[column], spread, lw=1.1, elinewidth=0.5, **pen)
        axes.set(xlabel="Amount of prior knowledge", ylabel=f"{title}, mean ± sd")
    for number, (method, _) in enumerate(curves):
        look = look_of(number)
        canvas.key(6.85, 0.3 + LINE * number, short(method, 30), look.colour, look.marker)
    return canvas
