"""Describes what a run would make of its input."""

from pathlib import Path
from typing import Any

import numpy as np

from tumordask.pipeline.prepare import prepare
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, listed
from tumordask.workflows.inputs import load_inputs

_SHOWN_IDS = 5


def inspect(
    expression: Path, reading: Reading, preparing: Preparing
) -> tuple[dict[str, Any], list[Notice]]:
    """Return the facts as JSON values, and the same in sentences."""
    inputs = load_inputs(expression, reading)
    cohort = inputs.cohort
    named = {"Samples": cohort.samples, "Genes": cohort.genes, "Annotations": cohort.annotations}
    notices = list(cohort.notices)
    notices += [Notice(f"{what}: {listed(names) or 'none'}.") for what, names in named.items()]
    facts = {
        "samples": inputs.shape_as_read[0],
        "genes": inputs.shape_as_read[1],
        "rows_are": cohort.rows_were,
        "chosen_samples": len(cohort.samples),
        "first_samples": cohort.samples[:_SHOWN_IDS],
        "first_genes": cohort.genes[:_SHOWN_IDS],
        "annotations": list(map(str, cohort.annotations)),
        **_knowledge(inputs.prior),
        "prepared": None,
    }
    try:
        prepared = prepare(cohort, preparing)
    except InputError as error:  # a file of one sample can be read, though not clustered
        notices.append(Notice(f"A run would stop here. {error}", warning=True))
    else:
        n, m = prepared.values.shape
        rules = {"scale": prepared.recipe.scale.name, "counts": prepared.recipe.counts}
        facts["prepared"] = {"samples": n, "genes": m, **rules}
        size = f"A run would cluster {counted(n, 'sample')} on {counted(m, 'gene')}."
        notices += [*prepared.notices, Notice(size)]
    facts["notices"] = [notice.text for notice in notices if not notice.warning]
    facts["warnings"] = [notice.text for notice in notices if notice.warning]
    return facts, notices


def _knowledge(prior: Prior) -> dict[str, Any]:
    sizes = np.bincount(prior.labels[prior.labels >= 0]).tolist()
    return {
        "labels": dict(zip(prior.classes, sizes, strict=True)),
        "must_links": int(prior.same.sum()),
        "cannot_links": int((~prior.same).sum()),
    }
