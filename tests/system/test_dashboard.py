"""The dashboard, in a real browser, while a run is under way."""

import re
import shutil

import pytest

from tests.system.processes import LOOPBACK

pytestmark = pytest.mark.system
sync_api = pytest.importorskip("playwright.sync_api")

# The plots are drawn on canvases, so their labels are read from Bokeh's own data.
NAMES_SHOWN = """() => [...(window.Bokeh?.documents[0]?.all_models ?? [])]
    .flatMap(model => model.data?.name ? [...model.data.name] : [])"""


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        offline = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"
        browser = playwright.chromium.launch(executable_path=chromium, args=[offline])
        yield browser.new_page()
        browser.close()


def test_the_dashboard_shows_the_stage_and_the_dataset(processes, page, long, tmp_path):
    errors, hosts = [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.update(re.findall(r"^http.?://([^/:]+)", request.url)))
    run = processes.tumordask(*long.words, "-o", tmp_path, "--workers", 1)
    page.goto(run.until(lambda: re.search(r"Dashboard: (\S+)", run.stderr), "the address")[1])
    run.until(lambda: "members cohort" in page.evaluate(NAMES_SHOWN), "the members were shown")
    page.screenshot(path=tmp_path / "dashboard.png")
    assert not errors
    assert hosts == {LOOPBACK}
