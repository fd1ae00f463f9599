"""A matplotlib figure with the report's style, laid out in inches from its top left corner.

Fixed layouts need no trial rendering, and nothing here touches pyplot or the user's settings.
"""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from tumordask.report.palette import INK, MUTED, RULE, look_of
from tumordask.values.arrays import Array

WIDTH, LINE = 9.0, 0.16
_STYLE: Any = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"} | {
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8.5,
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "svg.fonttype": "none",
    "svg.hashsalt": "tumordask",
    "pdf.fonttype": 42,
    "image.composite_image": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(["text.color", "axes.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], MUTED),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 0.6),
}
_UNDATED: Any = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}
_LOCK = threading.RLock()  # matplotlib's settings are global


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the report's style. Also a decorator."""
    with _LOCK, mpl.rc_context(_STYLE), warnings.catch_warnings():
        # SVG keeps text as text, so the reader's own fonts supply what these lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def short(text: object, limit: int) -> str:
    """Return printable text of at most `limit` characters; both ends of a name tell it apart."""
    text = "".join(each if each.isprintable() else " " for each in str(text))
    tail = limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"


class Canvas(Figure):
    """A `matplotlib.figure.Figure` that also shows itself in a notebook."""

    def __init__(self, height: float, width: float = WIDTH) -> None:
        super().__init__(figsize=(width, height))
        self.inches = Affine2D().scale(1, -1).translate(0, height) + self.dpi_scale_trans

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        across, down = self.get_size_inches()
        axes = self.add_axes(
            (left / across, 1 - (top + height) / down, width / across, height / down)
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return axes

    def picture(
        self, box: tuple[float, float, float, float], pixels: Array, **colouring: Any
    ) -> None:
        """Fill a box with an image, which is stored at its own resolution."""
        axes = self.panel(*box)
        axes.set_axis_off()
        axes.imshow(pixels, aspect="auto", interpolation="none", **colouring)

    def write(self, left: float, middle: float, text: str, **font: Any) -> None:
        self.text(left, middle, text, transform=self.inches, **{"va": "center_baseline", **font})

    def stroke(self, across: Sequence[float], down: Sequence[float], **pen: Any) -> None:
        pen = {"color": RULE, "lw": 0.6, "solid_capstyle": "butt", **pen}
        self.add_artist(Line2D(across, down, transform=self.inches, **pen))

    def key(self, left: float, middle: float, text: str, colour: str, marker: str = "s") -> None:
        """Write one entry of a legend."""
        self.stroke([left + 0.05], [middle], color=colour, marker=marker, markersize=6.5, mew=0)
        self.write(left + 0.16, middle, text)

    def cluster_keys(self, left: float, top: float, names: Sequence[str], room: int) -> None:
        """Write the legend of the clusters in `room` lines."""
        self.write(left, top, "Cluster", weight="bold")
        shown = names if len(names) <= room else names[: room - 1]
        for cluster, name in enumerate(shown):
            look = look_of(cluster)
            self.key(left, top + LINE * (cluster + 1), short(name, 18), look.colour, look.marker)
        if len(shown) < len(names):
            self.write(left, top + LINE * room, f"and {len(names) - len(shown)} more", color=MUTED)

    def colour_bar(self, left: float, top: float, colours: Any, ends: tuple[str, str]) -> None:
        """Show a colour map, with the values at its two ends below it."""
        self.picture((left, top, 1.2, 0.1), np.arange(256)[None], cmap=colours)
        self.write(left, top + 0.19, ends[0], color=MUTED)
        self.write(left + 1.2, top + 0.19, ends[1], color=MUTED, ha="right")

    @styled()
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        super().savefig(*args, **kwargs)

    def encoded(self, kind: str) -> bytes:
        """Return the figure as an SVG or PDF file, the same bytes each time."""
        stream = io.BytesIO()
        self.savefig(stream, format=kind, metadata=_UNDATED[kind])
        return stream.getvalue()

    def _repr_svg_(self) -> str:
        return self.encoded("svg").decode()
