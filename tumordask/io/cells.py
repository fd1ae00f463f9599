"""What the text of one cell means: a number, nothing, or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from numbers import Real

# As R, Excel, Stata, SAS and Python write a value that is not there.
MISSING = (
    "", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "null", "NULL", "Null", "None", "<NA>",
    "#N/A", "#NUM!", "#DIV/0!", "#VALUE!", "-", "--", ".", "?",
)  # fmt: skip
_MISSING = frozenset(word.casefold() for word in MISSING)
# "None" is an answer in a clinical table, and "-" a receptor status.
_UNKNOWN = (_MISSING - {"none", "-"}) | {
    "unknown", "unk", "missing", "not available", "not applicable", "not reported",
    "not evaluated", "not known", "n.a.", "unlabeled", "unlabelled", "'--", "---",
    "[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]",
    "[pending]", "[not reported]", "not determined", "undetermined", "tbd",
    "not assigned", "not collected", "not provided",
}  # fmt: skip
_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d{1,3}(?:[ \xa0\u202f'’]\d{3})+[.,]?\d*|[.,]?\d[\d.,]*)"
    r"(?:e[-+]?\d+)?|inf|infinity)",
    re.IGNORECASE | re.ASCII,
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def is_missing(text: str) -> bool:
    """Whether a cell among the expression values holds no value."""
    return text.strip().casefold() in _MISSING


def is_unknown(value: object) -> bool:
    """Whether an annotation says "unknown": None, NaN, an empty cell or a word for it."""
    return value is None or str(value).strip().casefold().replace("_", " ") in _UNKNOWN


def is_number(text: str) -> bool:
    """Whether a cell is written as a number, with either decimal mark."""
    return _NUMBER.fullmatch(text.strip()) is not None


def is_text(text: str) -> bool:
    return not is_number(text) and not is_missing(text)


def as_text(value: object) -> str:
    """Spell a value as its user would: the 3.0 of a numeric column is 3."""
    if isinstance(value, Real) and not hasattr(value, "__index__") and float(value).is_integer():
        return str(int(float(value)))
    return str(value)


def folded(text: object) -> str:
    """Reduce a heading or a keyword to its letters and digits: "Must Link" is "mustlink"."""
    lower = str(text).casefold()
    return lower if lower.isalnum() else "".join(filter(str.isalnum, lower))


def spelling_key(text: str) -> str:
    """Reduce a name to what typing does not vary. Unlike `folded`, it keeps ER+ and ER- apart."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each name to its commonest spelling: "luma" and "LumA." to "LumA"."""
    keys = {name: spelling_key(name).rstrip(".") for name, _ in Counter(names).most_common()}
    usual = {key: name for name, key in reversed(keys.items())}
    return {name: usual[key] for name, key in keys.items()}


def escaped(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    """Undo `escaped`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
