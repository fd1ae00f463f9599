"""GEO series matrices: a header that describes the samples, and then the table."""

from dataclasses import replace

from tumordask.io.delimited import cells_of, is_blank
from tumordask.io.files import Lines
from tumordask.io.formats.text import read_grid
from tumordask.io.limits import MAX_TABLE_CELLS, check_limit
from tumordask.io.matrix.grid import Grid, Notes
from tumordask.io.matrix.layout import Layout
from tumordask.values.errors import InputError
from tumordask.values.reading import Reading
from tumordask.values.wording import counted

# The other fields are protocols and contact details.
_FIELDS = ("geo_accession", "title", "source_name_ch1", "source_name_ch2", "description")


def is_series_matrix(first_line: str) -> bool:
    return first_line.lstrip('"').lower().startswith(("!series_", "!sample_"))


def read_series_matrix(lines: Lines, reading: Reading) -> Grid:
    samples = read_samples(lines)
    header = next((row for line in lines if not is_blank(row := cells_of(line, "\t"))), [])
    if len(header) < 2 or lines.peek().startswith("!") or not lines.peek():
        raise InputError(
            "the table of this GEO series is empty, as is usual for RNA-seq. Its values are in a "
            "supplementary file: read that, and pass this file as --annotations."
        )
    layout = Layout("\t", len(header), header, 0, list(range(1, len(header))))
    grid = read_grid(lines, layout, reading)
    if not lines.last.startswith("!"):
        raise InputError("it ends before !series_matrix_table_end. Was the download cut short?")
    place = {accession: at for at, accession in enumerate(samples.pop("geo_accession"))}
    notes = {
        name: [cells[place[sample]] if sample in place else "" for sample in header[1:]]
        for name, cells in samples.items()
    }
    return replace(grid, column_notes=notes | grid.column_notes, gene_format="GEO series matrix")


def read_samples(lines: Lines) -> Notes:
    """Take the header, and return what it says of each sample, accessions first."""
    rows: list[tuple[str, list[str]]] = []
    n_cells = 0
    for line in lines:
        field = line.partition("\t")[0].strip('"\n').lower().removeprefix("!sample_")
        if field == "!series_matrix_table_begin":
            break
        if field in _FIELDS or field.startswith("characteristics"):
            rows.append((field, cells_of(line, "\t")[1:]))
            n_cells += len(rows[-1][1]) + 5
            check_limit("cells in its header", n_cells, MAX_TABLE_CELLS)
    accessions = next((cells for field, cells in rows if field == "geo_accession"), None)
    if not accessions:
        raise InputError("it has no line !Sample_geo_accession, as a GEO series matrix does.")
    notes = {"geo_accession": accessions}
    for field, cells in rows:
        if not is_blank(cells[len(accessions) :]):
            raise InputError(f"it has {counted(len(accessions), 'sample')}, but more of {field}.")
        _add_cells(notes, field, cells[: len(accessions)])
    return notes


def _add_cells(notes: Notes, field: str, cells: list[str]) -> None:
    """File each cell under its own key: a sample that lacks one key shifts all its later cells."""
    n_samples = len(notes["geo_accession"])
    for at, cell in enumerate(cells):
        key, colon, value = (part.strip() for part in cell.partition(":"))
        if not (field.startswith("characteristics") and colon and key):
            key, value = field, cell.strip()
        elif field.endswith("ch2"):
            key += " (ch2)"
        if value and key not in notes:
            notes[key] = [""] * n_samples
            check_limit("cells of annotations", len(notes) * n_samples, MAX_TABLE_CELLS)
        if value and notes[key][at] != value:
            notes[key][at] = f"{notes[key][at]}; {value}" if notes[key][at] else value
