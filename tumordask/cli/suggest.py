"""`tumordask suggest`: list the pairs or samples that an expert should judge next."""

import argparse
import sys
from io import StringIO
from pathlib import Path

from tumordask.cli.shared import check_file_place
from tumordask.values.errors import InputError
from tumordask.values.faults import reporting_faults
from tumordask.values.wording import counted

_NEXT_STEP = {
    "pairs": "Fill in each relation with must-link or cannot-link, or leave it blank. Then repeat "
    "the run with a further --constraints FILE.",
    "samples": "Fill in each label, or leave it blank. Then repeat the run with a further "
    "--labels FILE.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder of a finished run")
    parser.add_argument(
        "-n", "--count", type=int, metavar="N", help="how many (default: n/10, from 10 to 100)"
    )
    parser.add_argument(
        "--samples", action="store_true", help="list samples to label, and not pairs to judge"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write this new file, not to stdout"
    )


def execute(arguments: argparse.Namespace) -> int:
    from tumordask.analysis.questions import suggest
    from tumordask.io.store import load_result
    from tumordask.io.tables import write_table

    kind = "samples" if arguments.samples else "pairs"
    questions, text = suggest(load_result(arguments.folder), arguments.count, kind), StringIO()
    write_table(questions, text)
    if arguments.output is None:
        sys.stdout.write(text.getvalue())
    else:
        _write_new(arguments.output, text.getvalue().encode())
    advice = _NEXT_STEP[kind] if len(questions) else "The prior knowledge settles them all."
    print(f"Listed {counted(len(questions), kind[:-1])}. {advice}", file=sys.stderr)
    return 0


def _write_new(path: Path, content: bytes) -> None:
    """Never replace a file that differs: it may hold an expert's answers."""
    check_file_place(path)
    with reporting_faults(path):
        if path.is_file() and path.read_bytes() not in (b"", content):
            raise InputError(f"{path} exists, and may hold answers. Choose another name.")
        path.write_bytes(content)
