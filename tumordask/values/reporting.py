"""The options of the report and of the analyses in it."""

from dataclasses import dataclass

from tumordask.values.errors import InputError
from tumordask.values.options import check_choice, check_integer, comma_list, option

MAX_MARKERS = 100_000
FIGURE_FORMATS = ("svg", "pdf")


@dataclass(frozen=True)
class Reporting:
    """How a finished clustering is related to its annotations. None of it changes a call."""

    title: str | None = option(None, "the name of the cohort, to head the report", metavar="TEXT")
    survival_time: str | None = option(
        None, "the annotation with the follow-up time (default: found by name)", metavar="COLUMN"
    )
    survival_event: str | None = option(
        None, "the annotation that says who had the event", metavar="COLUMN"
    )
    event_values: tuple[str, ...] = option(
        (), "the values that mean an event; all others are censored", comma_list, metavar="A,B"
    )
    covariates: tuple[str, ...] = option(
        (), "annotations that the Cox model adjusts for", comma_list, metavar="A,B"
    )
    baseline_cluster: str | None = option(
        None, "the cluster that hazards are compared with (default: the largest)", metavar="NAME"
    )
    patient_column: str | None = option(
        None, "the annotation that names each sample's patient", metavar="COLUMN"
    )
    confounders: tuple[str, ...] = option(
        (), "further annotations that clusters should not follow", comma_list, metavar="A,B"
    )
    categorical: tuple[str, ...] = option(
        (), "annotations whose numbers are names of groups", comma_list, metavar="A,B"
    )
    tracks: tuple[str, ...] = option(
        (), "annotations to draw on the heatmap (default: the closest)", comma_list, metavar="A,B"
    )
    n_markers: int = option(
        50, "markers listed for each cluster (default 50)", int, name="markers", metavar="N"
    )
    figure_format: str = option(
        "svg", "the format of the figure files (default svg)", str.lower, metavar="svg|pdf"
    )

    def __post_init__(self) -> None:
        check_integer("n_markers", self.n_markers, 1, MAX_MARKERS)
        check_choice("figure_format", self.figure_format, FIGURE_FORMATS)
        if (self.survival_time is None) != (self.survival_event is None):
            raise InputError("survival_time and survival_event go together, but only one is given.")
        for name in ("event_values", "covariates", "confounders", "categorical", "tracks"):
            given = getattr(self, name)  # from Python, a list, or one text with commas
            names = comma_list(given) if isinstance(given, str) else tuple(map(str, given))
            object.__setattr__(self, name, names)
