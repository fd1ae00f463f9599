"""How a table writes its numbers: the decimal mark, and marks between thousands."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

from tumordask.io.cells import is_missing, is_number
from tumordask.values.errors import InputError
from tumordask.values.wording import quoted

_OTHER = {".": ",", ",": "."}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a decimal, or a thousand
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_TYPOGRAPHY = str.maketrans({"−": "-"} | dict.fromkeys(" \xa0\u202f'’"))


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    grouped: bool = False  # the other mark is known to stand between thousands

    def number(self, cell: str) -> float:
        """Return the value of a cell; NaN if it is missing. Otherwise raise ValueError(cell)."""
        if is_missing(cell):
            return nan
        if not is_number(cell):
            raise ValueError(cell)
        text, other = cell.strip().translate(_TYPOGRAPHY), _OTHER[self.decimal]
        if other in text:
            groups = _GROUPED.fullmatch(text)
            if not groups or groups[1] != other or (_EITHER.fullmatch(text) and not self.grouped):
                raise ValueError(cell)
        try:
            return float(text.replace(other, "").replace(self.decimal, "."))
        except ValueError:
            raise ValueError(cell) from None


def find_notation(cells: Sequence[str], separator: str, stated: str = "auto") -> Notation:
    """Work out the notation from some of the values, unless it is `stated` as point or comma."""
    if stated != "auto":
        return Notation("," if stated == "comma" else ".", grouped=True)
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    marked = [cell for cell in numbers if "." in cell or "," in cell]
    votes = Counter(_decimal_of(cell) for cell in marked if not _EITHER.fullmatch(cell))
    if votes:
        decimal = max(votes, key=votes.__getitem__)
        return Notation(decimal, grouped=sum(_OTHER[decimal] in cell for cell in marked) > 1)
    if not marked:
        return Notation("," if separator == ";" else ".")
    # Three decimals among small whole numbers is just how counts with grouped thousands look.
    whole = sum(re.fullmatch(r"-?[1-9]\d{0,2}", cell) is not None for cell in numbers)
    mark = marked[0][-4]
    if 10 * whole > len(marked) and (mark == "," or separator == ";" or len(marked) >= 10):
        raise InputError(
            f"{quoted(marked[0])} may be a decimal, or have a mark between its thousands. "
            "Name the decimal mark with --decimal point or --decimal comma."
        )
    return Notation(mark)


def _decimal_of(cell: str) -> str:
    last = max(".,", key=cell.rfind)
    return _OTHER[last] if cell.count(last) > 1 else last
