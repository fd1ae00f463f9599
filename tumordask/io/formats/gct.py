"""The Broad Institute's formats: GCT 1.2 and 1.3 for expression, and CLS for classes."""

import re
from dataclasses import replace

from tumordask.io.delimited import cells_of, find_separator, is_blank
from tumordask.io.files import Lines
from tumordask.io.formats.text import read_grid
from tumordask.io.limits import MAX_ANNOTATION_ROWS, check_limit, check_size
from tumordask.io.matrix.grid import Grid
from tumordask.io.matrix.layout import Layout
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed, quoted


def is_gct(first_line: str) -> bool:
    return re.match(r'\s*"?#1[.,][23]\b', first_line) is not None


def read_gct(lines: Lines, reading: Reading) -> Grid:
    filled = (line for line in lines if re.search(r"[^\s,;]", line))
    version = "1.3" if "3" in next(filled)[:8] else "1.2"
    n_genes, n_samples, n_beside, n_above = _sizes(next(filled, ""), version)
    top = [next(filled, "") for _ in range(1 + n_above)]
    separator, width = find_separator(top[:1]), 1 + n_beside + n_samples
    header, *above = (cells_of(line, separator) for line in top)
    for row in (header, *above):
        if len(row) < width or not is_blank(row[width:]):
            raise InputError(
                f"it declares {counted(n_samples, 'sample')}, so {width:,} columns, "
                f"but the row {listed(row, 2)} has {len(row):,}."
            )
    columns = list(range(1 + n_beside, width))
    grid = read_grid(lines, Layout(separator, width, header, 0, columns, above), reading)
    if len(grid.values) != n_genes:
        raise InputError(f"it declares {counted(n_genes, 'gene')}, but has {len(grid.values):,}.")
    return replace(grid, gene_format=f"GCT {version}")


def _sizes(line: str, version: str) -> list[int]:
    sizes = [int(number) for number in re.findall(r"\d{1,18}", line)]
    if version == "1.2":
        sizes = [*sizes, 1, 0]
    if len(sizes) != 4 or 0 in sizes[:2]:
        raise InputError(f"its second line, {quoted(line.strip())}, is not the size of a GCT file.")
    check_size(sizes[0], sizes[1] + sizes[2])
    check_limit("rows of annotations", sizes[3], MAX_ANNOTATION_ROWS)
    return sizes


def read_cls(lines: Lines) -> tuple[list[str], list[Notice]]:
    """Return each sample's class, in the order of the expression file."""
    filled = [line.strip() for line in lines.take(100_000, 2**25) if line.strip()]
    if len(filled) < 3 or not (sizes := re.match(r"(\d{1,9})\s+(\d{1,9})\b", filled[0])):
        raise InputError("a CLS file of classes has a line of sizes, one of names, one of labels.")
    names, labels = filled[1].lstrip("#").split(), " ".join(filled[2:]).split()
    if (len(labels), len(names)) != (int(sizes[1]), int(sizes[2])):
        raise InputError(
            f"it declares {sizes[1]} samples in {sizes[2]} classes, "
            f"but has {counted(len(labels), 'label')} and {counted(len(names), 'name')}."
        )
    used = list(dict.fromkeys(labels))
    name_of = _class_names(names, used)
    classes, first = [name_of[label] for label in labels], [name_of[label] for label in used]
    if first == names[: len(used)] or set(used) <= set(names):
        return classes, []
    text = (
        f"The CLS labels {listed(used)} were read by their numbers, as {listed(first)}. GSEA goes "
        f"by their order, and reads {listed(names)}. To be sure, write the names as the labels."
    )
    return classes, [Notice(text, warning=True)]


def _class_names(names: list[str], used: list[str]) -> dict[str, str]:
    """Labels are the names themselves, or number them from 0 or 1, or follow their order."""
    numbers = list(map(str, range(len(names) + 1)))
    for keys in (names, numbers[:-1], numbers[1:]):
        if set(used) <= set(keys):
            return dict(zip(keys, names, strict=True))
    if len(used) != len(names):
        raise InputError(f"its labels, {listed(used)}, do not fit its classes, {listed(names)}.")
    return dict(zip(used, names, strict=True))
