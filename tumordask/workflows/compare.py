"""Scores methods on labelled cohorts, with the same drawn prior knowledge for all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from tumordask.analysis.scores import summarize
from tumordask.io.location import Location, files_under
from tumordask.io.outputs import LIST_NAME, check_free, place_files
from tumordask.io.tables import write_table
from tumordask.pipeline.methods import METHODS
from tumordask.pipeline.tasks import Tasks
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.values.comparing import Comparing
from tumordask.values.notice import Notice
from tumordask.values.preparing import Preparing
from tumordask.values.reading import Reading
from tumordask.values.running import Running
from tumordask.workflows.labelled import Labelled, Place, Sources, load_labelled
from tumordask.workflows.trials import Entrant, check_trials, run_trials

if TYPE_CHECKING:
    from tumordask.report.canvas import Canvas

FILES = ("summary.csv", "runs.csv", "scores.svg", "knowledge.svg")


@dataclass(frozen=True, eq=False)
class Comparison:
    """The scores of a comparison.

    Attributes
    ----------
    runs : DataFrame
        A row for each cohort, method, repeat and amount of knowledge.
    summary : DataFrame
        Means, standard deviations and t-tests for each cohort, amount and method. Where there are
        several cohorts, the last rows are for all together.
    notices : tuple of Notice
        Warnings about the cohorts.
    """

    runs: pd.DataFrame
    summary: pd.DataFrame
    notices: tuple[Notice, ...] = ()

    @property
    def overall(self) -> pd.DataFrame:
        """The summary of all cohorts together, or of the only one."""
        return self.summary[self.summary["cohort"] == self.summary["cohort"].iloc[-1]]

    def plot_scores(self) -> Canvas:
        """Return a figure of NMI, ARI and time at the largest amount of knowledge."""
        from tumordask.report.comparison import draw_scores

        most = self.summary[self.summary["amount"] == self.summary["amount"].max()]
        single = most[most["cohort"].isin(self.runs["cohort"])]
        return draw_scores(most[most.index.isin(self.overall.index)], single)

    def plot_knowledge(self) -> Canvas:
        """Return a figure of NMI and ARI over the amount of knowledge."""
        from tumordask.report.comparison import draw_knowledge

        return draw_knowledge(self.overall)

    def save(self, folder: Place) -> tuple[Notice, ...]:
        """Write the two tables and the two figures. No file of the user's is replaced."""
        place = checked_folder(folder)
        with TemporaryDirectory() as stage:
            summary, runs, scores, knowledge = (Path(stage, name) for name in FILES)
            write_table(self.summary, summary)
            write_table(self.runs, runs)
            scores.write_bytes(self.plot_scores().encoded("svg"))
            knowledge.write_bytes(self.plot_knowledge().encoded("svg"))
            return place_files(files_under(Path(stage)), place)


def compare(
    cohorts: Sources,
    methods: Sequence[str] = (),
    *,
    source: Place | None = None,
    client: Any = None,
    **options: Any,
) -> Comparison:
    """Score methods on cohorts whose classes are known.

    Parameters
    ----------
    cohorts : list of names and paths, or dict
        Public cohorts by name ("classic" is all of them), expression files that have
        NAME.labels.csv beside them, or ``{name: (X, classes)}``.
    methods : list of str
        All by default. A method takes options of its own as ``"mds-ssce:selection=aces"``.
    source : str or path, optional
        A mirror or a folder of the public cohorts.
    client : None, str or distributed.Client
    **options
        `against`, `knowledge`, `amounts`, `noise`, `repeats`, `members` and `seed`: see
        docs/experiments.md.
    """
    comparing = Comparing(methods=methods, **options)
    entrants = entrants_of(comparing)
    loaded = load_labelled(cohorts, source, Reading(), Preparing())
    return run_comparison(loaded, entrants, comparing, Running(), Monitor(), client)


def entrants_of(comparing: Comparing) -> list[Entrant]:
    """Return the methods to compare. The one that others are tested against is among them."""
    names = [*(comparing.methods or METHODS), *filter(None, [comparing.against])]
    return [Entrant.named(name, comparing.members) for name in dict.fromkeys(names)]


def run_comparison(
    cohorts: Sequence[Labelled],
    entrants: Sequence[Entrant],
    comparing: Comparing,
    running: Running,
    monitor: Monitor,
    client: Any = None,
) -> Comparison:
    for cohort in cohorts:
        check_trials(cohort, entrants, comparing)
    with open_runner(running, monitor, client) as runner:
        tasks = Tasks(runner, monitor=monitor)
        tables = [run_trials(cohort, entrants, comparing, tasks) for cohort in cohorts]
    runs = pd.concat(tables, ignore_index=True)
    notices = tuple(notice for cohort in cohorts for notice in cohort.notices)
    return Comparison(runs, summarize(runs, comparing.against or entrants[0].name), notices)


def checked_folder(folder: Place) -> Location:
    """Refuse a folder where a comparison would displace the user's files or another command's."""
    place = Location.of(folder)
    check_free(place, FILES)
    (place / LIST_NAME).create(b"{}")  # shows now, and not after the fits, that it can be written
    return place
