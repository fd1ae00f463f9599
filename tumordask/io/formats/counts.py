"""Files that hold one sample each (HTSeq, STAR, GDC, Salmon, kallisto, RSEM), and their folders."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from tumordask.io import files
from tumordask.io.cells import folded
from tumordask.io.formats.text import read_text
from tumordask.io.limits import check_size
from tumordask.io.matrix.grid import Grid
from tumordask.io.matrix.measures import is_measure, usual_measure
from tumordask.io.tables import read_table
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed, quoted

_COUNT_COLUMNS = {
    "unstranded": "GDC STAR",
    "NumReads": "Salmon",
    "est_counts": "kallisto",
    "expected_count": "RSEM",
}
_STAR_COLUMNS = ["unstranded", "stranded_first", "stranded_second"]
_SUFFIXES = (".counts", ".count", ".sf", ".results", ".tab", ".htseq", ".tsv", ".txt", ".csv")
_COMPANIONS = re.compile(
    r"manifest|readme|licen[cs]e|annotation|samplesheet|metadata|clinical|labels|constraints"
    r"|sjouttab|isoformsresults"  # what STAR and RSEM write beside their counts of genes
)
_SALMON_FOLDERS = {"aux_info", "libParams"}
_TOOL_ENDING = re.compile(r"[._-]?(htseq|rna_seq|ReadsPerGene|genes\.results|counts?\b).*")


def choose_value_column(grid: Grid, path: Path, wanted: str | None) -> Grid | None:
    """Reduce one sample's file to its counts, or to the `wanted` column. None for other tables."""
    if grid.columns is None and grid.rows is not None:
        if grid.values.shape[1] == 1:
            return replace(grid, columns=[_stem(path)], gene_format="HTSeq", notices=())
        if grid.values.shape[1] == 3 and grid.rows[0] == "N_unmapped":
            grid = replace(grid, columns=_STAR_COLUMNS, notices=())
    columns = grid.columns or []
    counts = next((name for name in _COUNT_COLUMNS if name in columns), None)
    if counts is None:
        return None
    return _only_column(grid, wanted or counts, path, _COUNT_COLUMNS[counts])


def _only_column(grid: Grid, name: str, path: Path, tool: str) -> Grid:
    if name not in (columns := grid.columns or []):
        raise InputError(f"it has no column {quoted(name)}, only {listed(columns, 10)}.")
    chosen = Grid(grid.values[:, [columns.index(name)]], grid.rows, [_stem(path)], gene_format=tool)
    return chosen.noting(f"The values are those of the column {quoted(name)}.")


def read_count_folder(folder: Path, reading: Reading) -> Grid:
    """Join the files below `folder`, named by the GDC sample sheet where there is one."""
    found = [path for path in sorted(folder.rglob("*")) if _may_hold_counts(path, folder)]
    sheet = _sample_sheet(folder, found)
    paths, notices = _commonest_kind(found) if sheet is None else _listed_in(sheet, found)
    first = _read_sample(paths[0], reading)
    check_size(len(first.values), len(paths))
    values = np.empty((len(first.values), len(paths)), np.float32, order="F")
    for at, path in enumerate(paths):
        values[:, at] = _in_order_of(first, _read_sample(path, reading) if at else first, path)
    grid = Grid(values, first.rows, _names(paths), gene_format=first.gene_format or "count")
    if sheet is not None:
        about = sheet.loc[[files.plain_name(path) for path in paths]]
        _check_one_file_each(about)
        notes = {
            name: about[name].tolist() for name in about if not name.startswith(("File", "Data"))
        }
        grid = replace(grid, columns=notes.pop("Sample ID"), column_notes=notes)
    return replace(grid, notices=(*notices, *first.notices))


def _may_hold_counts(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    known = files.format_suffix(path) in _SUFFIXES and not _COMPANIONS.search(folded(path.name))
    # Given a map of genes, Salmon writes their counts beside those of the transcripts.
    by_transcript = path.name == "quant.sf" and path.with_name("quant.genes.sf").exists()
    aside = hidden or by_transcript or path.parent.name in _SALMON_FOLDERS
    return known and not aside and path.is_file()


def _check_one_file_each(sheet: pd.DataFrame) -> None:
    """GDC has a file for each aliquot, and some samples were sequenced twice."""
    if len(repeated := sheet["Sample ID"][sheet["Sample ID"].duplicated(keep=False)]):
        raise InputError(
            f"the sample sheet has several files for {listed(repeated.unique())}, such as "
            f"{listed(repeated.index[repeated == repeated.iloc[0]])}. "
            "Delete all but one row of each from the sheet, or give them different Sample IDs."
        )


def _sample_sheet(folder: Path, found: list[Path]) -> pd.DataFrame | None:
    """Return the rows, by file name, of the sheets in or beside the folder that list its files."""
    places = (folder, folder.resolve().parent)
    paths = [path for place in places for path in sorted(place.glob("*sample_sheet*.tsv*"))]
    names = set(map(files.plain_name, found))
    for sheet in map(read_table, paths):
        if {"File Name", "Sample ID"} <= set(sheet):
            sheet.index = [files.plain_name(Path(name)) for name in sheet["File Name"]]
            if names.intersection(sheet.index):
                return sheet[~sheet.index.duplicated()]
    return None


def _listed_in(sheet: pd.DataFrame, found: list[Path]) -> tuple[list[Path], list[Notice]]:
    by_name = {files.plain_name(path): path for path in found}
    paths = [by_name[name] for name in sheet.index if name in by_name]
    notices = [Notice(f"Read {counted(len(paths), 'file')}, named by the GDC sample sheet.")]
    for names, fault in (
        (
            [name for name in sheet.index if name not in by_name],
            "sample sheet but not in the folder",
        ),
        (
            [name for name in by_name if name not in sheet.index],
            "folder but not in the sample sheet",
        ),
    ):
        if names:
            text = f"Left out {counted(len(names), 'file')} in the {fault}: {listed(names, 3)}."
            notices.append(Notice(text, warning=True))
    return paths, notices


def _commonest_kind(found: list[Path]) -> tuple[list[Path], list[Notice]]:
    kinds = defaultdict(list)
    for path in found:
        kinds[files.format_suffix(path)].append(path)
    if not kinds:
        raise InputError("the folder has no files of counts, no matrix.mtx and no AnnData store.")
    paths = max((kinds[suffix] for suffix in _SUFFIXES), key=len)
    notices = [Notice(f"Read {counted(len(paths), 'file')}, one for each sample.")]
    if others := [path.name for path in sorted(set(found).difference(paths))]:
        text = f"Left out {counted(len(others), 'file')} of another kind: {listed(others, 3)}."
        notices.append(Notice(text, warning=True))
    return paths, notices


def _read_sample(path: Path, reading: Reading) -> Grid:
    with files.open_text(path) as text:
        grid = read_text(files.Lines(text), reading, [])
        grid = choose_value_column(grid, path, reading.layer) or grid
        measures = list(filter(is_measure, grid.columns or []))
        if grid.values.shape[1] > 1 and (reading.layer or len(measures) > 1):
            grid = _only_column(grid, reading.layer or usual_measure(measures), path, "count")
        if grid.rows is None or grid.values.shape[1] != 1:
            raise InputError(
                "each file of a folder must hold the genes of one sample, but this has "
                f"{counted(grid.values.shape[1], 'column')} of values. Choose one with --layer or, "
                "to read one table, name it."
            )
        return grid


def _in_order_of(first: Grid, other: Grid, path: Path) -> Array:
    if other.rows == first.rows:
        return other.values[:, 0]
    genes, place = first.rows or [], {gene: at for at, gene in enumerate(other.rows or [])}
    odd = sorted(place.keys() ^ set(genes))
    if odd or not len(place) == len(genes) == len(other.values):
        raise InputError(
            f"{path.name} has other genes than the first file ({len(other.values):,} against "
            f"{len(genes):,}{'; only one has ' + listed(odd, 3) if odd else ''})."
        )
    return other.values[[place[gene] for gene in genes], 0]


def _stem(path: Path) -> str:
    stem = Path(files.plain_name(path)).stem
    return _TOOL_ENDING.sub("", stem) or stem


def _names(paths: list[Path]) -> list[str]:
    """Name samples by their files or, where those are all alike, by their folders."""
    parts = zip(*(path.name.split(".")[:0:-1] for path in paths), strict=False)
    cut = sum(len(alike[0]) + 1 for alike in takewhile(lambda alike: len(set(alike)) == 1, parts))
    for names in (
        [_TOOL_ENDING.sub("", path.name[:-cut]) if cut else _stem(path) for path in paths],
        [path.name for path in paths],
        [path.parent.name for path in paths],
    ):
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{path.parent.name}/{path.name}" for path in paths]
