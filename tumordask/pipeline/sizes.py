"""The limits of the methods that need a matrix of all samples by all samples."""

from math import isqrt

from tumordask.values.errors import InputError
from tumordask.values.settings import Settings

MAX_SQUARE_SAMPLES = 10_000
MAX_LINKED_CLUSTERS = 15_000


def check_square_size(n_samples: int, settings: Settings) -> None:
    if n_samples > MAX_SQUARE_SAMPLES:
        raise InputError(
            f"{settings.method} compares every two samples, so its limit is "
            f"{MAX_SQUARE_SAMPLES:,} samples, but the cohort has {n_samples:,}. "
            "The default method has no such limit."
        )


def check_linkage_size(n_samples: int, settings: Settings) -> None:
    """LCE also compares every two clusters of all its members."""
    check_square_size(n_samples, settings)
    k = settings.max_clusters if isinstance(settings.n_clusters, str) else settings.n_clusters
    most = int(2 * MAX_LINKED_CLUSTERS / (k + max(k, isqrt(n_samples))))
    if settings.n_members > most:
        raise InputError(
            f"n_members is {settings.n_members:,}, but {settings.method} compares every two "
            f"clusters of its members: with {n_samples:,} samples and k = {k}, at most {most:,}."
        )
