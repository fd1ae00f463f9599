"""Fills the HTML templates. Every value is escaped, and the pages load and run nothing."""

from collections.abc import Collection, Mapping
from functools import cache
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tumordask.analysis.associations import PRIOR, SIGNIFICANT
from tumordask.analysis.confounders import STRONG
from tumordask.analysis.embedding import MAX_POINTS
from tumordask.analysis.findings import Findings
from tumordask.io.cells import as_text
from tumordask.report import phrases
from tumordask.report.conclusion import headline, knowledge_used, verdicts
from tumordask.report.figures.columns import MAX_COLUMNS
from tumordask.report.methods import methods_paragraph, parameters
from tumordask.report.palette import look_of
from tumordask.values.version import __version__
from tumordask.values.wording import counted

_MAX_ROWS, _MAX_GENES = 1000, 6


def render_report(
    findings: Findings, tables: Mapping[str, pd.DataFrame], drawings: Mapping[str, bytes]
) -> str:
    """Return report.html. `drawings` are SVG files, whose text matplotlib has escaped."""
    result = findings.result
    notices = dict.fromkeys([*result.notices, *findings.notices])
    return (
        _templates()
        .get_template("report.html")
        .render(
            findings=findings,
            result=result,
            n=len(result.prepared.rows),
            word=phrases.confidence_word(result),
            headline=headline(findings),
            knowledge=knowledge_used(result),
            verdicts=verdicts(findings),
            warnings=[notice.text for notice in notices if notice.warning],
            log=[notice.text for notice in notices if not notice.warning],
            tables={name: table.to_dict("records") for name, table in _shown(tables).items()},
            drawings={
                name: Markup(svg[svg.index(b"<svg") :].decode()) for name, svg in drawings.items()
            },
            colours={
                name: look_of(index).colour for index, name in enumerate(result.cluster_names)
            },
            methods=methods_paragraph(findings),
            parameters=parameters(result),
        )
    )


def render_index(summary: pd.DataFrame, reported: Collection[str]) -> str:
    """Return the index of a batch, with a link to each dataset in `reported`."""
    rows = summary.astype(object).where(summary.notna(), "").map(as_text).to_dict("records")
    links = {str(name): f"./{quote(str(name), safe='')}/report.html" for name in reported}
    columns = [name for name in summary if any(row[name] for row in rows)]
    return _templates().get_template("index.html").render(rows=rows, links=links, columns=columns)


def _shown(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Cut the tables that grow with the cohort to what the page shows; the files have it all."""
    shown = {name: table.head(_MAX_ROWS) for name, table in tables.items()}
    if "markers" in tables:
        shown["markers"] = tables["markers"].groupby(["cluster", "direction"]).head(_MAX_GENES)
    return shown


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        number=phrases.number,
        probability=phrases.probability,
        p_value=phrases.p_value,
        percent=phrases.percent,
        score=phrases.score,
        counted=counted,
    )
    templates.globals.update(
        version=__version__,
        PRIOR=PRIOR,
        SIGNIFICANT=SIGNIFICANT,
        STRONG=STRONG,
        MAX_COLUMNS=MAX_COLUMNS,
        MAX_POINTS=MAX_POINTS,
    )
    return templates
