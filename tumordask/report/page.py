"""Gathers what report.html shows."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from tumordask.analysis.associations import PRIOR, SIGNIFICANT
from tumordask.analysis.calls import assignments
from tumordask.analysis.confounders import STRONG, UNCHECKED, YES
from tumordask.analysis.embedding import MAX_POINTS
from tumordask.analysis.findings import Findings
from tumordask.pipeline.methods import METHODS
from tumordask.report.conclusion import headline, knowledge_used, verdicts
from tumordask.report.figures.columns import MAX_COLUMNS
from tumordask.report.methods import methods_paragraph, parameters
from tumordask.report.palette import look_of
from tumordask.report.phrases import confidence_word
from tumordask.report.templating import render
from tumordask.values.result import Result
from tumordask.values.trust import AMBIGUOUS, UNSTABLE

_MAX_ROWS, _MAX_GENES, _MAX_DOUBTFUL = 1000, 6, 8
_CONSTANTS = {
    "PRIOR": PRIOR,
    "SIGNIFICANT": SIGNIFICANT,
    "STRONG": STRONG,
    "YES": YES,
    "UNCHECKED": UNCHECKED,
    "UNSTABLE": UNSTABLE,
    "MAX_COLUMNS": MAX_COLUMNS,
    "MAX_POINTS": MAX_POINTS,
}


def render_report(
    findings: Findings, tables: Mapping[str, pd.DataFrame], drawings: Mapping[str, bytes]
) -> str:
    """Return report.html. `drawings` are SVG files, whose text matplotlib has escaped."""
    result = findings.result
    notices = dict.fromkeys([*result.notices, *findings.notices])
    return render(
        "report.html",
        findings=findings,
        result=result,
        n=len(result.prepared.rows),
        word=confidence_word(result),
        headline=headline(findings),
        knowledge=knowledge_used(result),
        verdicts=verdicts(findings),
        warnings=[notice.text for notice in notices if notice.warning],
        log=[notice.text for notice in notices if not notice.warning],
        tables={name: _rows(name, table) for name, table in tables.items()},
        drawings={
            name: Markup(svg[svg.index(b"<svg") :].decode()) for name, svg in drawings.items()
        },
        colours={name: look_of(index).colour for index, name in enumerate(result.cluster_names)},
        doubtful=_least_sure(result),
        method=METHODS[result.settings.method],
        methods=methods_paragraph(findings),
        parameters=parameters(result),
        **_CONSTANTS,
    )


def _least_sure(result: Result) -> list[dict[str, Any]]:
    calls = assignments(result).nsmallest(_MAX_DOUBTFUL, "confidence")
    return calls[calls["confidence"] < AMBIGUOUS].to_dict("records")


def _rows(name: str, table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return as many rows as the page could show; the files have them all."""
    if name == "markers":
        return table.groupby(["cluster", "direction"]).head(_MAX_GENES).to_dict("records")
    return table.head(_MAX_ROWS).to_dict("records")
