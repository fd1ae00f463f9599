"""The package as users get it, each time in a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

pytestmark = pytest.mark.system

ROOT = Path(__file__).parents[2]
EXAMPLES = "tests/docs/test_examples.py"
# Between them, these call every dependency.
ON_LOWEST_VERSIONS = (
    EXAMPLES,
    "tests/reading/test_formats.py",
    "tests/reading/test_python_input.py",
    "tests/methods/test_public_cohorts.py",
    "tests/methods/test_stand_alone.py",
    "tests/report/test_survival.py",
    "tests/runtime/test_cluster.py",
)


def succeed(*command, folder=None):
    """Run a command that cannot reach the checkout through PYTHONPATH, and return its output."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, cwd=folder, env=environment
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*words):
    return succeed(pytest.importorskip("uv").find_uv_bin(), *words)


def install(folder, *words, python=sys.executable):
    """Install in a new environment, and return the folder of its programs."""
    uv("venv", "--python", python, folder / "environment")
    uv("pip", "install", "--python", folder / "environment", *words)
    return folder / "environment" / "bin"


def check_tests(programs, folder, *words):
    options = ("-q", "-p", "no:cacheprovider", f"--basetemp={folder / 'tests'}")
    succeed(programs / "pytest", *options, *words, folder=ROOT)


def check_demo(programs, folder):
    printed = succeed(programs / "tumordask", "demo", folder=folder)
    assert "SIMULATED" in printed
    assert (folder / "tumordask-demo" / "with-pairs" / "report.html").exists()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The wheel, built from the source distribution."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    paths = (path for path in (ROOT / "tumordask").rglob("*") if "__pycache__" not in path.parts)
    files = {path.relative_to(ROOT).as_posix() for path in paths if path.is_file()}
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == files
    data = ("py.typed", "io/public_cohorts.txt", "report/templates/report.html")
    assert {f"tumordask/{name}" for name in data} <= held


def test_the_demo_runs_from_the_wheel(wheel, tmp_path):
    check_demo(install(tmp_path, wheel), tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git clone")
def test_the_demo_runs_from_a_git_url(tmp_path):
    check_demo(install(tmp_path, f"git+{ROOT.as_uri()}"), tmp_path)


@pytest.mark.skipif(not shutil.which("python3.15"), reason="needs Python 3.15")
def test_the_examples_run_on_the_newest_versions(tmp_path):
    """The extras hold Python and some libraries back in the environment of the other tests."""
    programs = install(tmp_path, "--editable", ROOT, "pytest", python="3.15")
    check_tests(programs, tmp_path, EXAMPLES)


@pytest.mark.skipif(
    sys.version_info >= (3, 15), reason="the lowest versions need the oldest Python"
)
def test_the_lowest_versions_of_the_dependencies_work(tmp_path):
    programs = install(tmp_path, "--resolution", "lowest-direct", "--editable", f"{ROOT}[test]")
    frozen = uv("pip", "freeze", "--exclude-editable", "--python", programs / "python")
    installed = dict(line.split("==") for line in frozen.splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        (bound,) = requirement.specifier
        assert Version(installed[requirement.name]) == Version(bound.version), requirement
    # Old libraries warn of each other's deprecations, which is no fault of the bounds.
    check_tests(programs, tmp_path, "-W", "ignore", *ON_LOWEST_VERSIONS)
