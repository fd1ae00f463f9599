"""A result with markup in every name, and a reader of pages."""

from dataclasses import replace
from html.parser import HTMLParser

import numpy as np

from tests.report.planted import clinical, planted
from tumordask.values.notice import Notice

MARKUP = "<i>$x^$&"  # short enough to be drawn whole; as a formula it does not parse


def marked_up():
    def annotate(classes):
        table = clinical(classes)
        table["grade"] = "g" + MARKUP + table["grade"]
        return table.rename(columns={"grade": f"c{MARKUP}", "OS_MONTHS": f"t{MARKUP}"})

    result = planted(40, annotate=annotate)
    names = (f"k{MARKUP}", '"><img src=x>', "=腫瘍\x0b{{7*7}}")
    samples = [f"s{MARKUP}{sample}</td><script>alert(1)</script>" for sample in result.samples]
    labels = np.where(np.arange(40) < 20, result.clustering.labels, -1)
    labels[0] = (labels[0] + 1) % 3
    return replace(
        result,
        samples=samples,
        annotations=result.annotations.set_axis(samples),
        cluster_names=names,
        prepared=replace(
            result.prepared, genes=[f"n{MARKUP}{gene}" for gene in result.prepared.genes]
        ),
        prior=replace(result.prior, labels=labels, classes=names),
        notices=(Notice(f"w{MARKUP}", warning=True),),
    )


MARKED_UP_OPTIONS = {
    "title": f"</title>h{MARKUP}",
    "survival_time": f"t{MARKUP}",
    "survival_event": "OS_STATUS",
    "covariates": (f"c{MARKUP}",),
}


class Page(HTMLParser):
    """The text of a page, its tags, the targets of its links and the ids of its sections."""

    def __init__(self, folder):
        super().__init__()
        self.text, self.tags, self.links, self.sections = "", set(), set(), []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "a":
            self.links.add(dict(attributes)["href"])
        if tag == "section":
            self.sections.append(dict(attributes)["id"])

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""
