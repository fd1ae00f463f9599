"""Cohorts whose classes are known, for scoring methods: public ones, files, or arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from tumordask.io import public
from tumordask.io.memory import as_cohort
from tumordask.pipeline.knowledge import build_prior
from tumordask.pipeline.prepare import prepare
from tumordask.values.arrays import Array
from tumordask.values.cohort import Cohort
from tumordask.values.errors import InputError
from tumordask.values.notice import Notice
from tumordask.values.preparing import Preparing
from tumordask.values.prior import Prior
from tumordask.values.reading import Reading
from tumordask.values.wording import counted, quoted
from tumordask.workflows.inputs import load_inputs

Place = str | PathLike[str]
Sources = Place | Sequence[Place] | Mapping[str, tuple[Any, Any]]


@dataclass(frozen=True, eq=False)
class Labelled:
    """The prepared values of the samples that have a class."""

    name: str
    values: Array  # (n, m)
    scale: str
    classes: Array  # (n,) in 0..k-1
    notices: tuple[Notice, ...]


def load_labelled(
    sources: Sources, origin: Place | None, reading: Reading, preparing: Preparing
) -> list[Labelled]:
    """Read and prepare them all, so that a fault in the last one shows before any fit."""
    if reading.constraints:
        raise InputError("A comparison draws its own pairs, so it takes no constraints file.")
    loaded: dict[str, Labelled] = {}
    for name, cohort, truth in _cohorts(sources, origin, reading):
        if name in loaded:
            raise InputError(f"Two cohorts are named {quoted(name)}, but names must differ.")
        try:
            loaded[name] = _labelled(name, cohort, truth, preparing)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    if not loaded:
        raise InputError("No cohort is given, but a comparison needs at least one.")
    return list(loaded.values())


def _cohorts(
    sources: Sources, origin: Place | None, reading: Reading
) -> Iterator[tuple[str, Cohort, Prior]]:
    if isinstance(sources, Mapping):
        for name, (X, classes) in sources.items():
            yield str(name), *_with_classes(as_cohort(X), classes)
        return
    places = [sources] if isinstance(sources, str | PathLike) else list(sources)
    if reading != Reading() and all(map(_public_names, places)):
        raise InputError("Options for reading files are given, but every cohort is a public one.")
    for place in places:
        path = Path(place).expanduser()
        names, source = _public_names(place), path.parent if path.is_file() else origin
        for name in names:
            cohort = public.fetch_cohort(name, source)
            yield name, *_with_classes(cohort, cohort.annotations["class"].to_numpy())
        if not names:
            yield _from_file(path, reading)


def _public_names(place: Place) -> list[str]:
    """Return the public cohorts that `place` stands for: all, one by name, or a copy of one."""
    text = str(place).lower()
    if text == "classic":
        return list(public.CHECKSUMS)
    copied = Path(place).expanduser().is_file() and text.endswith(public.SUFFIX)
    name = Path(text).name.removesuffix(public.SUFFIX) if copied else text
    return [name] if name in public.CHECKSUMS else []


def _from_file(path: Path, reading: Reading) -> tuple[str, Cohort, Prior]:
    if not path.exists():
        raise InputError(
            f"{quoted(path)} is neither a file nor a public cohort. Those are: classic (all of "
            f"them), {', '.join(public.CHECKSUMS)}."
        )
    name = Path(path.name.removesuffix(".gz")).stem
    beside = path.with_name(f"{name}.labels.csv")
    if not reading.labels and beside.exists():
        reading = replace(reading, labels=(beside,))
    if not (reading.labels or reading.label_column):
        raise InputError(f"{path} needs its classes: --labels, --label-column, or {beside}.")
    inputs = load_inputs(path, reading)
    return name, inputs.cohort, inputs.prior


def _with_classes(cohort: Cohort, classes: Any) -> tuple[Cohort, Prior]:
    truth, notices = build_prior(cohort, known_labels=classes)
    return cohort.noting(*notices), truth


def _labelled(name: str, cohort: Cohort, truth: Prior, preparing: Preparing) -> Labelled:
    prepared = prepare(cohort, preparing)
    truth = truth.restricted_to(prepared.rows)
    known, k = truth.labels >= 0, len(truth.classes)
    n_known = int(known.sum())
    if not 2 <= k <= n_known / 2:
        raise InputError(
            f"it has {counted(k, 'class')} in {counted(n_known, 'labelled sample')}, but "
            "scoring needs at least 2 classes, and twice as many samples as classes."
        )
    unknown = Notice(f"Left out {counted(len(known) - n_known, 'sample')} without a class.", True)
    every = (*cohort.notices, *prepared.notices, *[unknown] * (not known.all()))
    warnings = tuple(Notice(f"{name}: {each.text}", True) for each in every if each.warning)
    return Labelled(
        name, prepared.values[known], prepared.recipe.scale.name, truth.labels[known], warnings
    )
