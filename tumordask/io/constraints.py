"""Files of pairs: two samples, and whether they belong together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tumordask.io.cells import folded, is_unknown
from tumordask.io.headings import shape_of
from tumordask.io.ids import match_ids, no_match
from tumordask.io.tables import is_numbering, read_table, with_header, without_header
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed, quoted

_MUST = ("mustlink", "must", "ml", "link", "same", "together", "similar")
_CANNOT = (
    "cannotlink", "cannot", "cl", "cantlink", "cant", "mustnotlink", "mustnot", "nolink",
    "donotlink", "different", "apart", "dissimilar",
)  # fmt: skip
_RELATIONS = dict.fromkeys(_MUST, True) | dict.fromkeys(_CANNOT, False)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0"), False)
_UNDECIDED = ("unsure", "notsure", "skip", "dontknow")
_RELATION_HEADINGS = ("relation", "relationship", "constraint", "answer")
_QUESTION_HEADINGS = ("same", "sameclass", "samesubtype", "mustlink")
_ID_HEADING = re.compile(r"(?:sample|id|patient|tumou?r|case)(?:id)?[ab12ij]|first|second|from|to")


@dataclass(frozen=True, eq=False)
class PairTable:
    path: Path
    ids: list[str]  # the two samples of each pair, one after the other
    same: list[bool]
    n_blank: int  # rows whose relation nobody has filled in

    @classmethod
    def read(cls, path: Path) -> PairTable:
        table = _with_names(read_table(path, header=False))
        if table.empty:
            raise InputError(f"{path.name} has a header, but no pairs.")
        relation = _relation_column(table, path)
        first, second = _id_columns(table, relation, path)
        answers = [_answer(cell, relation, line, path) for line, cell in table[relation].items()]
        ids = table.loc[[answer is not None for answer in answers], [first, second]]
        if len(lines := ids.index[(ids == "").any(axis=1)]):
            raise InputError(f"Line {lines[0]} of {path.name} has a relation, but not two samples.")
        same = [answer for answer in answers if answer is not None]
        return cls(path, ids.to_numpy().ravel().tolist(), same, len(table) - len(same))


def pairs_of(
    tables: Sequence[PairTable], samples: list[str], skip_unknown: bool
) -> tuple[Array, Array, list[Notice]]:
    """Return the must-links and the cannot-links of all tables, as (p, 2) positions."""
    pairs, same = np.empty((0, 2), np.int64), np.empty(0, bool)
    notices: list[Notice] = []
    for table in tables:
        pairs = np.concatenate([pairs, _positions(table, samples, skip_unknown, notices)])
        same = np.concatenate([same, np.array(table.same, bool)])
        if table.n_blank:
            rows = counted(table.n_blank, "row")
            text = f"Skipped {rows} of {table.path.name} with a blank relation."
            notices.append(Notice(text, warning=not table.same))
    known = (pairs >= 0).all(axis=1)
    return pairs[known & same], pairs[known & ~same], notices


def _positions(
    table: PairTable, samples: list[str], skip_unknown: bool, notices: list[Notice]
) -> Array:
    match, source = match_ids(table.ids, samples, distinct=False), table.path.name
    if table.ids and (match.positions < 0).all():
        raise no_match(source, table.ids, samples)
    notices += match.notices(source)
    pairs = match.positions.reshape(-1, 2)
    if strange := dict.fromkeys(table.ids[at] for at in np.flatnonzero(match.positions < 0)):
        text = f"In {source}, {counted(len(strange), 'id')} matched no sample: {listed(strange)}."
        affected = counted(int((pairs < 0).any(axis=1).sum()), "pair")
        if not skip_unknown:
            raise InputError(f"{text} To go on without {affected}, pass --skip-unknown-pairs.")
        notices.append(Notice(f"{text} Left out {affected}.", warning=True))
    return pairs


def _with_names(cells: pd.DataFrame) -> pd.DataFrame:
    """Take the first row for a pair unless it is unlike one, so that a typing error loses none."""
    first, rest = cells.iloc[0].tolist(), cells.iloc[1:]
    words = set(map(folded, first))
    names_ids = not first[0] or sum(map(bool, map(_ID_HEADING.fullmatch, words))) == 2
    if words & {*_RELATION_HEADINGS} or (
        names_ids and words & {"link", "type", *_QUESTION_HEADINGS}
    ):
        return with_header(cells)
    like_the_rest = shape_of(first[0]) in map(shape_of, rest[0][:100]) or rest.isin(
        [cell for cell in first[:2] if cell]
    ).any(axis=None)
    return without_header(cells) if like_the_rest or words & {*_RELATIONS} else with_header(cells)


def _relation_column(table: pd.DataFrame, path: Path) -> str:
    names = {folded(name): name for name in table}
    for heading in (*_RELATION_HEADINGS, *_QUESTION_HEADINGS):
        if heading in names:
            return str(names[heading])
    spelled = {
        name: sum(folded(cell) in _RELATIONS for cell in table[name][:200]) for name in table
    }
    best = max(spelled, key=spelled.__getitem__)
    if spelled[best]:
        return str(best)
    raise InputError(
        f"{path.name} has no column that says must-link or cannot-link. "
        "It needs the columns sample_a, sample_b and relation."
    )


def _id_columns(table: pd.DataFrame, relation: str, path: Path) -> list[str]:
    others = [name for name in table if name != relation]
    named = [name for name in others if _ID_HEADING.fullmatch(folded(name))]
    names = named if len(named) >= 2 else others
    if len(names) > 2 and _starts_with_row_numbers(table, names[:3], path):
        names = names[1:]
    if len(names) < 2:
        raise InputError(f"{path.name} needs two columns of samples, but has {len(names)}.")
    return names[:2]


def _starts_with_row_numbers(table: pd.DataFrame, names: list[str], path: Path) -> bool:
    """Tell row numbers from numbered samples, which may have a weight or a remark after them."""
    first, second, third = (table[name] for name in names)
    if not is_numbering(first):
        return False
    if not all(map(str.isdecimal, second)):
        return True
    if not all(map(str.isdecimal, third)):
        return False
    counts_rows = int(first.iloc[0]) < 2 and bool((np.diff(list(map(int, first))) == 1).all())
    if counts_rows != (names == list(table)[:3]):
        raise InputError(
            f"{path.name} has three columns of numbers that could be the samples. "
            "Head the right two sample_a and sample_b."
        )
    return counts_rows


def _answer(cell: str, heading: str, line: object, path: Path) -> bool | None:
    word = folded(cell)
    if word in _UNDECIDED or is_unknown(cell) or not cell.strip("?-–—. "):
        return None
    if word in _RELATIONS:
        return _RELATIONS[word]
    if folded(heading) in _QUESTION_HEADINGS and cell.casefold() in _ANSWERS:
        return _ANSWERS[word]
    raise InputError(
        f"Line {line} of {path.name} has the relation {quoted(cell)}, "
        "but it must be must-link (ML), cannot-link (CL) or blank."
    )
