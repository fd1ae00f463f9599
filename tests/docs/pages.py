"""The pages of the docs, and their examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Yield ("python", a block) and ("sh", a line that runs tumordask), in the page's order."""
    text = page.read_text(encoding="utf-8")
    for block in FENCED.finditer(text):
        language, code = block.groups()
        if language == "python":  # padded, so that a traceback gives the page's own line
            yield language, "\n" * text.count("\n", 0, block.start(2)) + code
        elif language == "sh":
            lines = code.replace("\\\n", " ").splitlines()
            yield from ((language, line) for line in lines if line.startswith("tumordask "))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))
