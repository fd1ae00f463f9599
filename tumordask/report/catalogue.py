"""Every figure and table of a report, by the name of its file, and what it needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from tumordask.analysis.calls import suspects
from tumordask.analysis.findings import Findings
from tumordask.report import tables
from tumordask.report.canvas import Canvas
from tumordask.report.figures.choice import draw_choice
from tumordask.report.figures.hazards import draw_hazards
from tumordask.report.figures.heatmaps import draw_consensus, draw_markers
from tumordask.report.figures.samples import draw_confidence, draw_embedding
from tumordask.report.figures.survival import draw_curves


@dataclass(frozen=True)
class Need:
    words: str
    met: Callable[[Findings], bool]


@dataclass(frozen=True)
class Entry[Made]:
    make: Callable[[Findings], Made]
    needs: Need


_SAMPLES = Need("samples", lambda found: True)
_CLUSTERS = Need("two clusters or more", lambda found: found.has_subtypes)
_CHOICE = Need("a run that chose k", lambda found: found.result.choice is not None)
_MARKERS = Need(
    "a cluster with raised genes", lambda found: "up" in set(found.markers["direction"])
)
_ANNOTATIONS = Need(
    "annotations and two clusters", lambda found: found.has_subtypes and len(found.associations) > 0
)
_KNOWLEDGE = Need("prior knowledge", lambda found: bool(found.guided.any()))
_SURVIVAL = Need("survival, with an event, in two clusters", lambda found: bool(found.comparisons))

FIGURES: dict[str, Entry[Canvas]] = {
    "consensus": Entry(draw_consensus, _CLUSTERS),
    "choice_of_k": Entry(draw_choice, _CHOICE),
    "embedding": Entry(draw_embedding, _SAMPLES),
    "confidence": Entry(draw_confidence, _CLUSTERS),
    "markers": Entry(draw_markers, _MARKERS),
    "survival": Entry(draw_curves, _SURVIVAL),
    "hazard_ratios": Entry(draw_hazards, _SURVIVAL),
}
TABLES: dict[str, Entry[pd.DataFrame]] = {
    "clusters": Entry(tables.clusters, _SAMPLES),
    "choice_of_k": Entry(tables.choice_of_k, _CHOICE),
    "markers": Entry(lambda found: found.markers, _MARKERS),
    "suspects": Entry(lambda found: suspects(found.result), _KNOWLEDGE),
    "associations": Entry(lambda found: found.associations, _ANNOTATIONS),
    "confounders": Entry(lambda found: pd.DataFrame(found.confounders), _CLUSTERS),
    "survival": Entry(tables.survival, _SURVIVAL),
    "survival_curves": Entry(tables.survival_curves, _SURVIVAL),
    "hazard_ratios": Entry(tables.hazard_ratios, _SURVIVAL),
}


def make_all[Made](entries: Mapping[str, Entry[Made]], findings: Findings) -> dict[str, Made]:
    """Make each entry whose need this result meets."""
    return {name: each.make(findings) for name, each in entries.items() if each.needs.met(findings)}
