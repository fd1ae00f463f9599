"""How messages count things and quote the user's text."""

from collections.abc import Iterable

_LONGEST_QUOTE = 60


def counted(count: int, noun: str) -> str:
    """Return "1 sample" or "2,500 samples"."""
    ending = "es" if noun.endswith("ss") else "s"
    return f"{count:,} {noun}{'' if count == 1 else ending}"


def quoted(text: object) -> str:
    """Quote text so that stray spaces show, and control characters never reach a terminal."""
    whole = str(text)
    return repr(whole if len(whole) <= _LONGEST_QUOTE else f"{whole[:_LONGEST_QUOTE]}...")


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names, and count the rest."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quoted, every[:most])) + rest
