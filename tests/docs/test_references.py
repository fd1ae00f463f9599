"""What the docs point to exists, and what exists is in the docs."""

import ast
import re

import pytest

import tumordask
from tests.docs.pages import PAGES, ROOT, prose


def links(page):
    """Return the file and the anchor, which may be empty, of each relative link."""
    targets = re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    readme, *pages = PAGES
    assert {page.resolve() for page in pages} <= {path for path, _ in links(readme)}


def test_the_api_page_has_every_public_name_and_parameter():
    named = set(re.findall(r"`(\w+)[`(]", prose(ROOT / "docs" / "api.md")))
    assert {*tumordask.__all__, *tumordask.TumorClustering().get_params()} <= named


def test_type_checkers_see_the_names_that_load_lazily():
    stub = ast.parse((ROOT / "tumordask" / "__init__.pyi").read_text())
    homes = {alias.name: line.module for line in stub.body for alias in line.names}
    del homes["__version__"]
    assert homes == {name: getattr(tumordask, name).__module__ for name in tumordask.__all__}
