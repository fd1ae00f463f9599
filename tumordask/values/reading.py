"""The options that say which files to read, and how."""

from dataclasses import dataclass
from pathlib import Path

from tumordask.values.options import check_choice, comma_list, option, switch

ORIENTATIONS = ("auto", "genes", "samples")


def _rows_are(text: str) -> str:
    """Take genes-in-rows and the like for genes."""
    word = text.lower()
    return next((name for name in ORIENTATIONS if word in (name, f"{name}-in-rows")), text)


@dataclass(frozen=True)
class Reading:
    """The files that go with an expression table, and what cannot be told from the table itself."""

    labels: tuple[Path, ...] = option(
        (), "known classes: a table sample,label or a CLS file; may be repeated", Path, repeats=True
    )
    label_column: str | None = option(
        None,
        "the column or row of known classes: in --labels if given, else among the annotations",
        metavar="NAME",
    )
    constraints: tuple[Path, ...] = option(
        (), "known pairs: a table sample_a,sample_b,relation; may be repeated", Path, repeats=True
    )
    skip_unknown_pairs: bool = option(
        False, "leave out pairs with an id that is not in the cohort, instead of refusing", switch
    )
    annotations: tuple[Path, ...] = option(
        (), "a clinical table, by sample or by patient; may be repeated", Path, repeats=True
    )
    keep_samples: tuple[str, ...] = option(
        (),
        "cluster only the samples with one of these values of an annotation; may be repeated",
        metavar="NAME=A,B",
        repeats=True,
    )
    drop_samples: tuple[str, ...] = option(
        (),
        "leave out the samples with one of these values; may be repeated",
        metavar="NAME=A,B",
        repeats=True,
    )
    orientation: str = option(
        "auto",
        "what the rows of the expression table are: genes or samples (default: judge by the ids)",
        _rows_are,
        metavar="genes|samples",
    )
    annotation_columns: tuple[str, ...] = option(
        (),
        "columns or rows of the expression table that annotate samples, and are not genes",
        comma_list,
        metavar="A,B",
    )
    expression_columns: tuple[str, ...] = option(
        (),
        "columns or rows of the expression table that are genes or samples, however odd they look",
        comma_list,
        metavar="A,B",
    )
    decimal: str = option(
        "auto",
        "the decimal mark, point or comma, where the numbers leave it open",
        str.lower,
        metavar="point|comma",
    )
    layer: str | None = option(
        None,
        "the sheet of a workbook, the layer of an AnnData, or which of each sample's columns",
        metavar="NAME",
    )

    def __post_init__(self) -> None:
        check_choice("orientation", self.orientation, ORIENTATIONS)
        check_choice("decimal", self.decimal, ("auto", "point", "comma"))

    @property
    def named_annotations(self) -> tuple[str, ...]:
        """The names that are annotations by the user's word, if the expression table has them."""
        own_labels = [self.label_column] if self.label_column and not self.labels else []
        return (*self.annotation_columns, *own_labels)
