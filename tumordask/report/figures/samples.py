"""The samples one by one: where they lie, and how sure each call is."""

import numpy as np

from tumordask.analysis.embedding import embed
from tumordask.analysis.findings import Findings
from tumordask.report.canvas import Canvas, short, styled
from tumordask.report.palette import INK, RULE, look_of
from tumordask.report.phrases import confidence_word
from tumordask.values.trust import AMBIGUOUS

_MAX_STEPS = 150  # of one cluster's curve of confidence


@styled()
def draw_embedding(findings: Findings) -> Canvas:
    result = findings.result
    embedding = embed(result.prepared.values, result.clustering.labels)
    labels = result.clustering.labels[embedding.rows]
    size = float(np.clip(90 / np.sqrt(len(labels)), 3, 5.5))
    canvas = Canvas(3.7)
    components = [
        f"PC{each} ({share:.1%} of variance)" for each, share in enumerate(embedding.shares, 1)
    ]
    views = (
        (0.35, embedding.scores, components),
        (4.0, embedding.neighbourhoods, ["t-SNE 1", "t-SNE 2"]),
    )
    for left, points, titles in views:
        axes = canvas.panel(left, 0.1, 3.25, 3.25)
        axes.set(xticks=[], yticks=[], xlabel=titles[0], ylabel=titles[1])
        for cluster in np.argsort(-findings.sizes, kind="stable"):  # the small ones on top
            look, own = look_of(cluster), points[labels == cluster]
            axes.plot(*own.T, look.marker, color=look.colour, markersize=size, mew=0, alpha=0.85)
    if findings.has_subtypes:
        canvas.cluster_keys(7.5, 0.2, result.cluster_names, room=20)
    return canvas


@styled()
def draw_confidence(findings: Findings) -> Canvas:
    result, k = findings.result, len(findings.sizes)
    room = int(8.2 / k / 0.065)
    upright = max(map(len, result.cluster_names)) > room
    canvas = Canvas(3.1 if upright else 2.2)
    axes = canvas.panel(0.6, 0.1, 8.2, 1.8)
    for cluster in np.flatnonzero(findings.sizes).tolist():
        own = result.confidence[result.clustering.labels == cluster]
        heights = np.quantile(own, np.linspace(1, 0, min(len(own), _MAX_STEPS)))
        edges = cluster + np.linspace(0.06, 0.94, len(heights) + 1)
        colour = look_of(cluster).colour
        axes.fill_between(edges, [*heights, heights[-1]], step="post", color=colour, linewidth=0)
    for cluster in range(0, k, 1 + k // 60):
        name = short(result.cluster_names[cluster], 18 if upright else max(room, 3))
        turn = {"rotation": 90, "va": "top"} if upright else {"va": "top"}
        canvas.write(0.6 + 8.2 * (cluster + 0.5) / k, 1.96, name, ha="center", **turn)
    word = confidence_word(result).capitalize()
    axes.set(xlim=(0, k), ylim=(0, 1), xticks=[], yticks=[0, 0.5, 1], ylabel=word, axisbelow=True)
    axes.axhline(AMBIGUOUS, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.grid(axis="y", color=RULE, linewidth=0.6)
    return canvas
