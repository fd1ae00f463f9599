"""Numbers and terms, worded in the same way in the page and in the figures."""

from collections.abc import Iterable
from math import isnan

from tumordask.values.result import Result


def confidence_word(result: Result) -> str:
    """Only a calibrated figure may be called confidence."""
    return "confidence" if result.calibrated else "agreement"


def number(value: float) -> str:
    """Write about three digits, and a dash for no value."""
    if isnan(value):
        return "–"
    if value and not 1e-3 <= abs(value) < 1e9:
        return f"{value:.1e}"
    if abs(value) >= 100 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2 if abs(value) >= 0.1 else 3}f}"


def interval(value: float, lower: float, upper: float) -> str:
    """Write "2.06 (1.85–2.30)". A ratio for each day or year is so near 1 that it needs more."""
    texts = [number(each) for each in (value, lower, upper)]
    if 0 < upper - lower < 0.03 and 0.9 < value < 1.1:
        digits = 3 if upper - lower >= 0.003 else 4
        texts = [f"{each:.{digits}f}" for each in (value, lower, upper)]
    return "{} ({}–{})".format(*texts)


def probability(value: float) -> str:
    if isnan(value):
        return "–"
    if value < 1e-300:
        return "< 1e-300"
    return f"{value:.2g}" if value >= 1e-3 else f"{value:.0e}".replace("e-0", "e-")


def p_value(value: float) -> str:
    text = probability(value)
    return "not tested" if isnan(value) else f"p {text}" if "<" in text else f"p = {text}"


def percent(share: float) -> str:
    """Never round a share to nothing or to everything."""
    return "< 1%" if 0 < share < 0.005 else "> 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def joined(parts: Iterable[str]) -> str:
    """Return "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def score(value: float) -> str:
    """Write a number between 0 and 1."""
    return "–" if isnan(value) else f"{value:.2f}"
