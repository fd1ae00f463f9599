"""Tables with several columns for each sample, such as S1_count and S1_fpkm."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from tumordask.io.cells import folded
from tumordask.io.matrix.grid import Grid
from tumordask.values.errors import InputError
from tumordask.values.wording import listed, quoted

_COUNT = r"(?:(?:raw|read|expected|norm|normali[sz]ed)[ ._]?)?counts?"
_LEVEL = (
    r"(?:log2?[ ._]?)?(?:[fr]pkm|[tc]pm|rpm)|abundance|raw|norm|normali[sz]ed|vst|rlog|tmm|log2"
    r"|scaled[ ._]estimate|median[ ._]length[ ._]normalized|(?:avg[ ._])?signal"
    r"|reads_per_million_mirna_mapped"
)
# These come with the levels, from RSEM, GenomeStudio and Cuffdiff, but are none themselves.
_SIDE = (
    r"length|(?:bead|array)[ ._]std(?:err|ev)|avg[ ._]nbeads|narrays|(?:min|max)[ ._]signal"
    r"|conf[ ._](?:lo|hi)"
)
_MEASURE = f"{_COUNT}|{_LEVEL}|{_SIDE}"
_NAMINGS = (
    re.compile(rf"(?P<sample>.+?)[ ._:|(\[-]+(?P<measure>{_MEASURE})[)\]]?", re.IGNORECASE),
    re.compile(rf"(?P<measure>{_MEASURE})[ ._:-]+(?P<sample>.+)", re.IGNORECASE),
)
_BARE = "plain"  # the measure of a column that has only its sample's name

Measures = dict[str, dict[str, int]]  # the column of each sample, by measure


def is_measure(name: str) -> bool:
    return re.fullmatch(_MEASURE, name.strip(), re.IGNORECASE) is not None


def usual_measure(names: Iterable[str]) -> str:
    """Return the raw counts if they are among `names`, or else the first level of expression."""

    def rank(name: str) -> tuple[bool, bool, bool]:
        is_side = re.fullmatch(_SIDE.replace("[ ._]", ""), word := folded(name)) is not None
        return is_side, "norm" in word, "count" not in word and word != "raw"

    return min(names, key=rank)


def with_one_measure(grid: Grid, wanted: str | None) -> Grid:
    """Keep the counts, or the `wanted` measure, so that no sample is clustered twice."""
    for naming in _NAMINGS:
        columns: Measures = defaultdict(dict)
        for at, name in enumerate(grid.columns or []):
            if found := naming.fullmatch(name.strip()):
                columns[folded(found["measure"])][found["sample"]] = at
        columns = _with_bare_names(columns, grid.columns or [])
        # A lone "gene_length" is no measure of the samples.
        most = max(map(len, columns.values()), default=0)
        measures = {name: places for name, places in columns.items() if len(places) == most}
        if len(measures) > 1 and len(set(map(frozenset, measures.values()))) == 1:
            return _reduced(grid, measures, wanted)
    return grid


def _with_bare_names(columns: Measures, names: list[str]) -> Measures:
    """Take S1 beside S1_TPM for a measure too, if every sample has both."""
    if set(columns) == {"norm"}:  # as likely the normal tissue beside the tumour S1
        return columns
    samples = max(columns.values(), key=len, default={})
    bare = {name.strip(): at for at, name in enumerate(names) if name.strip() in samples}
    return {_BARE: bare, **columns} if len(bare) == len(samples) > 1 else columns


def _reduced(grid: Grid, measures: Measures, wanted: str | None) -> Grid:
    if (name := folded(wanted or usual_measure(measures))) not in measures:
        raise InputError(f"it has no measure {quoted(name)}, only {listed(measures)}.")
    names, kept = grid.columns or [], measures[name]
    paired = {at for places in measures.values() for at in places.values()}
    dropped = sorted(paired.difference(kept.values()))
    samples = {at: sample for sample, at in kept.items()}
    renamed = replace(grid, columns=[samples.get(at, given) for at, given in enumerate(names)])
    text = f"Each sample has the columns {listed(measures)}. Read {quoted(name)}; see --layer."
    return renamed.transposed().without_rows(dropped).transposed().noting(text)
