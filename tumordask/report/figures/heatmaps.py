"""The consensus matrix and the markers, over the same order of samples."""

import numpy as np

from tumordask.analysis.findings import Findings
from tumordask.report.canvas import LINE, Canvas, short, styled
from tumordask.report.figures.columns import Columns, columns_of
from tumordask.report.figures.tracks import Track, tracks_of
from tumordask.report.palette import MUTED, look_of
from tumordask.values.arrays import Array

_LEFT, _SIDE, _BAR = 1.75, 5.0, 0.13
_GENES_IN_ALL, _GENES_A_CLUSTER, _GENE_LINE = 40, 8, 0.125
_Z_LIMIT = 2
_MAX_NAMED = 40  # samples whose ids fit below the consensus


@styled()
def draw_consensus(findings: Findings) -> Canvas:
    result, columns = findings.result, columns_of(findings.result)
    tracks = tracks_of(findings, columns.middles)
    top = 0.15 + LINE * (len(tracks) + 1)
    legends = np.cumsum([0.75, *(track.legend_height for track in tracks)])
    named = columns.middles.tolist() if len(result.prepared.rows) <= _MAX_NAMED else []
    samples = [short(result.samples[result.prepared.rows[row]], 28) for row in named]
    foot = 0.1 + 0.08 * max(map(len, samples), default=0)
    canvas = Canvas(max(top + _SIDE + foot, legends[-1]))
    _draw_tracks(canvas, tracks, legends)
    columns.draw_bar(canvas, (_LEFT, top - LINE - 0.03, _SIDE, _BAR), names=())
    canvas.write(_LEFT - 0.06, top - LINE + 0.035, "cluster", ha="right", weight="bold")
    factor = columns.means(result.clustering.factor)
    canvas.picture((_LEFT, top, _SIDE, _SIDE), factor @ factor.T, cmap="Blues", vmin=0, vmax=1)
    _name_rows(canvas, columns, top, result.cluster_names)
    _name_columns(canvas, top + _SIDE, samples)
    canvas.write(_LEFT + _SIDE + 0.3, 0.18, "consensus", weight="bold")
    canvas.colour_bar(_LEFT + _SIDE + 0.3, 0.29, "Blues", ("0", "1"))
    return canvas


def _draw_tracks(canvas: Canvas, tracks: list[Track], legends: Array) -> None:
    pixels = np.array([track.pixels for track in tracks])
    canvas.picture((_LEFT, 0.1, _SIDE, LINE * len(tracks)), pixels)
    for line, track in enumerate(tracks):
        canvas.write(_LEFT - 0.06, 0.1 + LINE * (line + 0.5), short(track.name, 23), ha="right")
        canvas.stroke([_LEFT, _LEFT + _SIDE], [0.1 + LINE * (line + 1)] * 2, color="white", lw=1.5)
        track.draw_legend(canvas, _LEFT + _SIDE + 0.3, legends[line])


def _name_columns(canvas: Canvas, top: float, samples: list[str]) -> None:
    for column, sample in enumerate(samples):
        left = _LEFT + _SIDE * (column + 0.5) / len(samples)
        canvas.write(left, top + 0.05, sample, rotation=90, ha="center", va="top", size=7.5)


def _name_rows(canvas: Canvas, columns: Columns, top: float, names: tuple[str, ...]) -> None:
    """Colour the left side by cluster, and write each name that does not touch the last."""
    last = -1.0
    for cluster, begin, end in columns.spans(top, _SIDE):
        canvas.stroke([_LEFT - 0.12] * 2, [begin, end], color=look_of(cluster).colour, lw=72 * _BAR)
        if (middle := (begin + end) / 2) - last > 0.115:
            canvas.write(_LEFT - 0.25, middle, short(names[cluster], 22), ha="right")
            last = middle


@styled()
def draw_markers(findings: Findings) -> Canvas:
    result, columns = findings.result, columns_of(findings.result)
    raised = findings.markers[findings.markers["direction"] == "up"]
    each = np.clip(_GENES_IN_ALL // len(result.cluster_names), 1, _GENES_A_CLUSTER)
    strongest = raised.sort_values("hedges_g", ascending=False).drop_duplicates("gene")
    shown = strongest.sort_index().groupby("cluster", sort=False).head(each)
    position = {gene: index for index, gene in enumerate(result.prepared.genes)}
    values = result.prepared.values[:, [position[gene] for gene in shown["gene"]]].astype(float)
    scores = columns.means((values - values.mean(axis=0)) / values.std(axis=0)).T
    width, top, height = 6.9, 0.42, _GENE_LINE * len(shown)
    canvas = Canvas(top + height + 0.45)
    canvas.picture(
        (_LEFT, top, width, height), scores, cmap="RdBu_r", vmin=-_Z_LIMIT, vmax=_Z_LIMIT
    )
    columns.draw_bar(canvas, (_LEFT, top - 0.17, width, _BAR), result.cluster_names)
    for _, begin, _ in list(columns.spans(_LEFT, width))[1:]:
        canvas.stroke([begin] * 2, [top - 0.17, top + height], color="white", lw=1)
    for line, gene in enumerate(shown["gene"]):
        canvas.write(
            _LEFT - 0.06, top + _GENE_LINE * (line + 0.5), short(gene, 24), ha="right", size=7.5
        )
    end = top
    for name, count in shown.groupby("cluster", sort=False).size().items():
        begin, end = end, end + _GENE_LINE * count
        colour = look_of(result.cluster_names.index(name)).colour
        canvas.stroke([_LEFT + width + 0.1] * 2, [begin, end], color=colour, lw=72 * _BAR)
        canvas.stroke([_LEFT, _LEFT + width + 0.2], [begin] * 2, color="white", lw=1)
    canvas.colour_bar(_LEFT, top + height + 0.12, "RdBu_r", (f"−{_Z_LIMIT}", f"+{_Z_LIMIT}"))
    caption = "standard deviations from the gene's mean"
    canvas.write(_LEFT + 1.3, top + height + 0.17, caption, color=MUTED)
    return canvas
