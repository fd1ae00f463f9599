"""Every example of the docs runs, in the order of its page."""

import shlex

import pytest

from tests.docs.pages import PAGES, examples
from tumordask.cli.main import main


@pytest.mark.usefixtures("in_study")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_the_examples_run(page):
    names = {"__name__": "__main__"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            assert main(shlex.split(code, comments=True)[1:]) == 0, code
