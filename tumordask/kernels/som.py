"""A self-organizing map with one neuron a cluster, trained by MiniSom."""

import numpy as np
from minisom import MiniSom

from tumordask.values.arrays import Array

# A wide neighbourhood orders the chain of neurons. The narrow one then lets each settle on its
# own samples: otherwise a neuron stays stranded between two clusters.
_WIDTHS = (0.5, 0.2)
_LEAST_UPDATES = 1000
_BATCH_ROUNDS = 10


def train_map(points: Array, start: Array, batch: bool, seed: int) -> Array:
    """Return the neurons, (k, m), of a chain that is trained from `start` in either mode."""
    k, m = start.shape
    neurons = start
    for width in _WIDTHS:
        decay = (lambda rate, *_: rate) if batch else "linear_decay_to_zero"
        rate = 1.0 if batch else 0.1
        som = MiniSom(k, 1, m, width, rate, decay_function=decay, random_seed=seed)
        som.get_weights()[:, 0] = neurons
        if batch:
            som.train_batch_offline(points, _BATCH_ROUNDS)
        else:
            som.train(points, max(_LEAST_UPDATES, 2 * len(points)), random_order=True)
        neurons = som.get_weights()[:, 0]
    return np.asarray(neurons)
