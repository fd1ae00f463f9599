"""Colours that readers with any common colour blindness can tell apart.

A cluster's look depends on its position alone, so it is the same in every figure and table.
"""

from dataclasses import dataclass

INK, MUTED, RULE, MISSING = "#1c2430", "#5d6877", "#d5dae1", "#ffffff"
# Petroff (2021), "Accessible color sequences for data visualization", with the greys put last.
_HUES = (
    "#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#92dadd",
    "#a96b59", "#e76300", "#b9ac70", "#717581", "#94a4a2",
)  # fmt: skip
# Paul Tol's muted scheme, so that an annotation's groups are not taken for clusters.
GROUP_COLOURS = ("#332288", "#ddcc77", "#44aa99", "#cc6677", "#117733", "#88ccee", "#882255")
OTHER_GROUPS = "#dddddd"
_SHADES = (0.0, -0.45, 0.5)  # towards black or white, for each further ten clusters
_MARKERS = "os^DvP<X>p"
_DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: str


def look_of(cluster: int) -> Look:
    """Return the look of a cluster. No two of a hundred share both hue and marker."""
    cycle, hue = divmod(cluster, len(_HUES))
    return Look(
        _shaded(_HUES[hue], _SHADES[cycle % len(_SHADES)]),
        _MARKERS[(hue + cycle) % len(_MARKERS)],
        _DASHES[cycle % len(_DASHES)],
    )


def _shaded(colour: str, amount: float) -> str:
    target = 255 * (amount > 0)
    channels = (round(each + abs(amount) * (target - each)) for each in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()
