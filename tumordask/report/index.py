"""The index page of a batch."""

from urllib.parse import quote

import pandas as pd

from tumordask.io.cells import as_text
from tumordask.report.templating import render


def render_index(summary: pd.DataFrame) -> str:
    """Show every column of `summary` that is not empty, and link the datasets that finished."""
    rows = summary.astype(object).where(summary.notna(), "").map(as_text).to_dict("records")
    finished = (row["name"] for row in rows if row["status"] == "ok")
    links = {name: f"./{quote(name, safe='')}/report.html" for name in finished}
    columns = [name for name in summary if any(row[name] for row in rows)]
    return render("index.html", rows=rows, links=links, columns=columns)
