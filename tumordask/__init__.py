"""Find tumour subtypes in gene-expression data, guided by what an expert already knows.

A research tool, not a diagnostic one.
"""

from importlib import import_module

from tumordask.values.version import __version__ as __version__

# Names load on first use, so that workers and `tumordask --help` import only what they need.
# Type checkers and editors read the same names from __init__.pyi.
_HOMES = {
    "TumorClustering": "estimators.clustering",
    "load": "estimators.clustering",
    "read_expression": "io.expression",
    "fetch_cohort": "io.public",
    "write_report": "workflows.export",
    "run_batch": "workflows.batch",
    "compare": "workflows.compare",
    "PCKMeans": "estimators.pckmeans",
    "InformationSelector": "estimators.selector",
    "biased_normalized_cut": "estimators.ncut",
    "Cohort": "values.cohort",
    "Preparing": "values.preparing",
    "Predicting": "values.predicting",
    "Reporting": "values.reporting",
    "InputError": "values.errors",
    "TumordaskError": "values.errors",
    "TumordaskWarning": "values.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tumordask' has no attribute {name!r}")
    return getattr(import_module(f"tumordask.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
