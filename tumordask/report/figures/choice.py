"""The evidence for each number of clusters."""

from textwrap import wrap

from tumordask.analysis.findings import Findings
from tumordask.report.canvas import WIDTH, Canvas, styled
from tumordask.report.palette import INK, MUTED, RULE

_ACROSS, _ROW = 3, 2.35


@styled()
def draw_choice(findings: Findings) -> Canvas:
    choice = findings.result.choice
    assert choice is not None
    count = len(choice.evidence)
    across = 2 if count == 4 else min(count, _ACROSS)
    width = WIDTH / max(across, 2)
    canvas = Canvas(_ROW * -(-count // across))
    for index, (name, values) in enumerate(choice.evidence.items()):
        left, top = width * (index % across) + 0.55, _ROW * (index // across) + 0.4
        axes = canvas.panel(left, top, width - 0.75, 1.5)
        colour = MUTED if index else INK
        axes.axvline(choice.k, color=RULE, linewidth=10, zorder=0)
        axes.plot(choice.candidates, values, "o-", color=colour, markersize=3.5, linewidth=1.1)
        ticks = sorted({choice.k, *choice.candidates[:: 1 + len(choice.candidates) // 13]})
        axes.set(xticks=ticks, xlim=(ticks[0] - 0.6, max(choice.k, *choice.candidates) + 0.6))
        axes.set(xlabel="Number of clusters, k")
        axes.locator_params("y", nbins=4)
        title = "\n".join(wrap(name[0].upper() + name[1:], int(width * 14), max_lines=2))
        canvas.write(left - 0.4, top - 0.08, title, va="bottom", weight="bold")
    return canvas
