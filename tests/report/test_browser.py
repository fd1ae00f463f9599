"""The report in a real Chromium."""

import shutil
from dataclasses import replace

import pytest

from tests.report.pages import MARKED_UP_OPTIONS, MARKUP, marked_up
from tests.report.planted import clinical, planted
from tumordask.values.reporting import Reporting
from tumordask.workflows.report import write_report

pytestmark = pytest.mark.system

CLIPPED_TEXT = """[...document.querySelectorAll('svg text')].filter(text => {
    const own = text.getBoundingClientRect(), frame = text.closest('svg').getBoundingClientRect();
    return own.left < frame.left - 1 || own.right > frame.right + 1
        || own.top < frame.top - 1 || own.bottom > frame.bottom + 1;
}).map(text => text.textContent)"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


def opened(browser, folder):
    """Open a report, and check that it is silent, fetches nothing and fits its window."""
    page, events = browser.new_page(viewport={"width": 900, "height": 700}), []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))
    address = (folder / "report.html").as_uri()
    page.goto(address, wait_until="networkidle")
    assert [each for each in events if not str(each).startswith("data:")] == [address]
    assert page.evaluate("document.documentElement.scrollWidth") <= 900
    assert page.evaluate(CLIPPED_TEXT) == []
    return page


def test_markup_in_names_stays_text(browser, tmp_path):
    write_report(marked_up(), tmp_path, Reporting(**MARKED_UP_OPTIONS))
    page = opened(browser, tmp_path)
    assert page.locator("i, img, script").count() == 0
    assert all(f"{kind}{MARKUP}" in page.inner_text("main") for kind in "hskncgtw")
    assert all(f"{kind}{MARKUP}" in page.text_content("#figure-consensus svg") for kind in "skcg")


def test_long_names_fit(browser, tmp_path):
    def annotate(classes):
        return clinical(classes).rename(columns={"grade": "neoplasm_histologic_grade_" * 9})

    names = tuple(f"Invasive lobular carcinoma, {'variant' * 30} {each}" for each in range(12))
    result = replace(planted(200, 12, annotate=annotate), cluster_names=names)
    write_report(result, tmp_path, Reporting(covariates=("neoplasm_histologic_grade_" * 9,)))
    opened(browser, tmp_path)


def test_a_hundred_thousand_samples_stay_under_ten_megabytes(browser, tmp_path):
    write_report(planted(100_000, 12, 100, clinical), tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    assert opened(browser, tmp_path).inner_text("h1") == "12 clusters in 100,000 samples"
