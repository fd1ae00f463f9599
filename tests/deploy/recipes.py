"""The files of deploy/, and how tests start them."""

import os
import subprocess
import sys
from pathlib import Path

DEPLOY = Path(__file__).parents[2] / "deploy"
START = DEPLOY / "start.sh"
# The recipes take `python3` and `tumordask` from an activated environment.
ACTIVATED = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def call(*command, folder=None, environment=None):
    return subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        cwd=folder,
        env={**os.environ, **ACTIVATED, **(environment or {})},
    )


def make_certificates(folder):
    made = call(DEPLOY / "certificates.sh", folder)
    assert (made.returncode, made.stderr) == (0, "")
    return folder
