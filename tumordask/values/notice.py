"""Things that a run tells its user."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """One sentence about what was understood or done; a `warning` if it may change a conclusion."""

    text: str
    warning: bool = False
