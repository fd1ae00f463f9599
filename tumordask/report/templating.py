"""Fills the HTML templates. Every value is escaped, and the pages load and run nothing."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tumordask.report.phrases import number, p_value, percent, probability, score
from tumordask.values.version import __version__
from tumordask.values.wording import counted


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(version=__version__, **values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: Any = (counted, number, p_value, percent, probability, score)
    templates.filters.update({each.__name__: each for each in filters})
    return templates
