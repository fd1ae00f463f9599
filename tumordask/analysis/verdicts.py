"""What a fit tells its user about how far to trust it."""

from collections.abc import Iterator

import numpy as np

from tumordask.analysis.calls import overruled
from tumordask.values.arrays import Array
from tumordask.values.notice import Notice
from tumordask.values.result import Result
from tumordask.values.trust import AMBIGUOUS, DOUBTED, UNSTABLE
from tumordask.values.wording import counted, listed

_WHERE = "Look for swapped samples; the table of suspects ranks them all."


def on_fit(result: Result) -> tuple[Notice, ...]:
    """Return the notices on the choice of k, the knowledge and the clusters."""
    return (*_on_choice(result), *_on_knowledge(result), *_on_clusters(result))


def on_gradients(result: Result, gradients: Array) -> Iterator[Notice]:
    if len(gradients):
        names = (" | ".join(result.cluster_names[end] for end in ends) for ends in gradients)
        text = (
            f"No gap separates the clusters {listed(names)}: they look like pieces of a gradient, "
            "so the border is a convention and not a sign of distinct subtypes."
        )
        yield Notice(text, warning=True)


def on_stability(result: Result, jaccard: Array) -> Iterator[Notice]:
    if names := [result.cluster_names[c] for c in np.flatnonzero(jaccard < UNSTABLE)]:
        text = f"Unstable when the samples are resampled (Jaccard below {UNSTABLE}): cluster"
        yield Notice(f"{text}{'s' * (len(names) > 1)} {listed(names)}.", warning=True)


def _on_choice(result: Result) -> Iterator[Notice]:
    if (choice := result.choice) is None:
        return
    yield Notice(f"{'No subtypes were found, so' if choice.k == 1 else 'Chose'} {choice.rule}")
    if choice.k >= result.settings.max_clusters:
        text = (
            f"k = {choice.k} is at the top of the range that was considered, so there may be more "
            "subtypes. Raise --max-k (max_clusters in Python)."
        )
        yield Notice(text, warning=True)


def _on_knowledge(result: Result) -> Iterator[Notice]:
    if (trust := result.trust) is None:
        return
    yield Notice(trust.support.text, warning=trust.support.verdict == "unsupported")
    prior, samples = result.prior, result.clustered_samples
    broken_pairs, broken_labels = overruled(prior, result.clustering.labels)

    def pair(index: int) -> str:
        first, second = prior.pairs[index]
        return f"{samples[first]} {'=' if prior.same[index] else '!='} {samples[second]}"

    for kind, broken, doubt, name, total in (
        ("pair", broken_pairs, trust.pair_doubt, pair, len(prior.pairs)),
        ("label", broken_labels, trust.label_doubt, samples.__getitem__, (prior.labels >= 0).sum()),
    ):
        order = np.argsort(-doubt, kind="stable")
        for marked, opening in (
            (broken, "Overruled {}, the most doubted first"),
            (~broken & (doubt > DOUBTED), "Kept {} that expression speaks against"),
        ):
            if marked.any():
                count = f"{marked.sum():,} of {counted(int(total), kind)}"
                names = listed(map(name, order[marked[order]]))
                text = f"{opening.format(count)}: {names}. {_WHERE}"
                other_k = marked is broken_pairs and result.choice is None
                yield Notice(text + " Or the given k may not suit them." * other_k, warning=True)


def _on_clusters(result: Result) -> Iterator[Notice]:
    labels, names = result.clustering.labels, result.cluster_names
    sizes = np.bincount(labels, minlength=len(names))
    if (sizes == 0).any():
        empty = listed(names[cluster] for cluster in np.flatnonzero(sizes == 0))
        text = f"Only {np.count_nonzero(sizes)} of the {len(names)} clusters have samples."
        yield Notice(f"{text} Empty: {empty}. The data may not hold so many.", warning=True)
    if len(alone := np.flatnonzero(sizes[labels] == 1)):
        samples = listed(result.samples[row] for row in result.prepared.rows[alone])
        text = f"Alone in a cluster, which may mark an outlier and not a subtype: {samples}."
        yield Notice(text, warning=True)
    if count := int((result.confidence < AMBIGUOUS).sum()):
        word = "confidence" if result.calibrated else "agreement"
        yield Notice(f"Flagged {counted(count, 'call')} as ambiguous ({word} below {AMBIGUOUS}).")
