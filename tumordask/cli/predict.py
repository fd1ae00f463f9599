"""`tumordask predict`: assign new samples to the subtypes of a finished run."""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import field, fields, make_dataclass, replace
from pathlib import Path

from tumordask.cli.shared import add_options, check_file_place, print_notices
from tumordask.values.errors import InputError
from tumordask.values.faults import reporting_faults
from tumordask.values.notice import Notice
from tumordask.values.options import from_text
from tumordask.values.predicting import Predicting
from tumordask.values.reading import Reading

_LAYOUT = ("expression_columns", "orientation", "annotation_columns", "decimal", "layer")
_HEADER = b"sample,cluster,probability,"
_UNCALIBRATED = Notice("The probabilities take the run's calls as true, and are not calibrated.")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder of a finished run")
    parser.add_argument("expression", metavar="EXPRESSION", help="the new samples, as published")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write the calls here, not to stdout"
    )
    add_options(parser, "matching the run", Predicting)
    layout = [
        (each.name, each.type, field(default=each.default, metadata=each.metadata))
        for each in fields(Reading)
        if each.name in _LAYOUT
    ]
    add_options(parser, "reading", make_dataclass("Layout", layout))


def execute(arguments: argparse.Namespace) -> int:
    predicting = from_text(Predicting, vars(arguments))
    reading = from_text(Reading, vars(arguments))
    output = arguments.output
    if output is not None:
        _check_output(output)
    from tumordask.io.store import load_result
    from tumordask.io.tables import write_table
    from tumordask.workflows.predict import predict, prediction_table, read_new

    result = load_result(arguments.folder)
    layout = {name: getattr(reading, name) for name in _LAYOUT}
    cohort = read_new(arguments.expression, result, **layout)
    if isinstance(predicting.reference, Path):
        reference = read_new(predicting.reference, result, **layout)
        predicting = replace(predicting, reference=reference)
    prediction = predict(result, cohort, predicting)
    table = prediction_table(result, cohort.samples, prediction)
    with redirect_stdout(sys.stderr if output is None else sys.stdout):  # the table stands alone
        print_notices((*cohort.notices, *prediction.notices, _UNCALIBRATED))
    if output is None:
        write_table(table, sys.stdout)
        return 0
    with reporting_faults(output):
        write_table(table, output)
    print(f"Wrote {output}")
    return 0


def _check_output(output: Path) -> None:
    """Refuse a place where the calls would be lost, or would replace something else."""
    check_file_place(output)
    if output.is_file() and output.stat().st_size:
        with reporting_faults(output), output.open("rb") as stream:
            if stream.read(len(_HEADER)) != _HEADER:
                raise InputError(f"{output} exists, and holds no predictions. Choose another name.")
