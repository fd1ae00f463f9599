"""Matches ids across the damage that R, spreadsheets and typing do to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tumordask.io.cells import spelling_key, unescaped
from tumordask.io.patients import Barcode, tcga_barcode
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.wording import counted, listed, quoted

_DATA_FILE = re.compile(r"(.+?)(?:[._]?(?:sorted|aligned[\w.]*))?\.(?:bam|cram|sam|cel)(?:\.gz)?")


@dataclass(frozen=True, eq=False)
class Match:
    """Where each wanted id stands among the known ones."""

    positions: Array  # (wanted,) int64; -1 where there is no match, or more than one
    repairs: tuple[str, ...]  # for each kind of damage that was met: its count and an example

    def notices(self, source: str) -> list[Notice]:
        """Say how the ids of `source`, such as "the labels", had to be matched."""
        return [Notice(f"In {source}, {repair}.") for repair in self.repairs]


def _loose(text: str) -> str:
    return spelling_key(unescaped(text.strip()))


def _as_r_name(text: str) -> str:
    """Do what R's make.names does to a column's name."""
    name = _loose(text)
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"x{name}")


def _with_dots(text: str) -> str:
    return re.sub(r"[^\w.]", ".", _loose(text))


def _as_number(text: str) -> str:
    whole = re.fullmatch(r"0*(\d+)(\.0+)?", _loose(text))
    return whole[1] if whole else text


def _file_stem(text: str) -> str:
    found = _DATA_FILE.fullmatch(_loose(text).replace("\\", "/").rpartition("/")[2])
    return found[1] if found else _loose(text)


def _accession(text: str) -> str:
    """GEO puts the accession before the submitter's name for a file: GSM12_tumour1."""
    found = re.match(r"(gsm\d+)[-_. ]", _loose(text))
    return found[1] if found else _loose(text)


# R's changes are applied to one side at a time, so that "P1+" never meets "P1-" in "P1.".
_R = "across R's dots and leading X"
_REPAIRS: tuple[tuple[str, Callable[[str], str], Callable[[str], str]], ...] = (
    ("apart from letter case and spaces", _loose, _loose),
    (_R, _as_r_name, _loose),
    (_R, _loose, _as_r_name),
    (_R, _with_dots, _loose),
    (_R, _loose, _with_dots),
    ("as numbers, without leading zeros", _as_number, _as_number),
    ("by the name of the file", _file_stem, _file_stem),
    ("by GEO accession", _accession, _loose),
    ("by GEO accession", _loose, _accession),
)


def match_ids(wanted: Sequence[str], known: Sequence[str], *, distinct: bool = True) -> Match:
    """Find each of `wanted` in `known`: exactly if it is there, else by the least repair.

    A repair counts only where it leaves one candidate. `distinct` says that different wanted ids
    are different things, so that none may take a known id from another; the samples of one TCGA
    patient still share that patient's id.
    """
    exact = {name: place for place, name in reversed(list(enumerate(known)))}
    found = {name: exact[name] for name in wanted if name in exact}
    repaired: dict[str, list[str]] = defaultdict(list)
    for how, wanted_key, known_key in _REPAIRS:
        if not (lost := [name for name in dict.fromkeys(wanted) if name not in found]):
            break
        taken = set(found.values()) if distinct else set()
        places = _by_unique_key({n: p for n, p in exact.items() if p not in taken}, known_key)
        keys = [wanted_key(name) for name in lost]
        rivals = Counter(keys)
        for name, key in zip(lost, keys, strict=True):
            if key in places and not (distinct and rivals[key] > 1):
                found[name] = places[key]
                repaired[how].append(name)
    by_barcode = _match_barcodes([name for name in wanted if name not in found], exact)
    found |= by_barcode
    repaired["by TCGA barcode"] = list(by_barcode)
    repairs = tuple(
        f"{counted(len(names), 'id')} matched {how}, "
        f"such as {quoted(names[0])} and {quoted(known[found[names[0]]])}"
        for how, names in repaired.items()
        if names
    )
    return Match(np.array([found.get(name, -1) for name in wanted], np.int64), repairs)


def no_match(source: str, ids: Sequence[str], samples: Sequence[str]) -> InputError:
    """Make the refusal of a source whose ids are all strange to the cohort."""
    return InputError(
        f"No id in {source} matches a sample. Its ids are {listed(dict.fromkeys(ids), 3)}; "
        f"the samples are {listed(samples, 3)}."
    )


def check_distinct(samples: Sequence[str]) -> None:
    """Refuse repeated sample ids."""
    if len(set(samples)) < len(samples):
        repeated = [name for name, count in Counter(samples).items() if count > 1]
        is_long = len(samples) > 10 * len(repeated) and len(repeated) == len(set(samples))
        advice = (
            " If those are classes, give each sample an id too."
            " A table with one value a line must be pivoted to genes by samples."
        )
        raise InputError(
            f"sample ids must be distinct, but these are repeated: {listed(repeated)}."
            + advice * is_long
        )


def _by_unique_key(places: dict[str, int], key_of: Callable[[str], str]) -> dict[str, int]:
    keyed = [(key_of(name), place) for name, place in places.items()]
    counts = Counter(key for key, _ in keyed)
    return {key: place for key, place in keyed if counts[key] == 1}


def _match_barcodes(wanted: list[str], places: dict[str, int]) -> dict[str, int]:
    barcodes = {name: barcode for name in wanted if (barcode := tcga_barcode(name))}
    of_patient = defaultdict(list)
    for name, place in places.items() if barcodes else ():
        if barcode := tcga_barcode(name):
            of_patient[barcode.patient].append((barcode, place))
    found = {}
    for name, barcode in barcodes.items():
        ranked = sorted(
            (rank, place)
            for other, place in of_patient[barcode.patient]
            if (rank := _remoteness(barcode, other)) is not None
        )
        if len(ranked) == 1 or (ranked and ranked[0][0] < ranked[1][0]):
            found[name] = ranked[0][1]
    return found


def _remoteness(wanted: Barcode, known: Barcode) -> int | None:
    """Rank a patient's ids as stand-ins for one of them; None for a different tissue."""
    if wanted.tissue == known.tissue:
        return int(wanted.vial != known.vial)
    if known.tissue is None:
        return 2
    # A patient's id stands for the tumour: the primary before a recurrence or a metastasis.
    return 2 + known.tissue if wanted.tissue is None and known.tissue < 10 else None
