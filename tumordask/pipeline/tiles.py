"""The consensus matrix F @ F.T, assembled from tiles."""

from itertools import combinations_with_replacement

from tumordask.io.consensus import FactoredConsensus, TiledConsensus, product
from tumordask.pipeline.tasks import Tasks
from tumordask.values.arrays import Arrays, Matrix
from tumordask.values.notice import Notice
from tumordask.values.result import Consensus

MAX_TILED_SAMPLES = 4_000
_MAX_TILE_SIDE = 640


def assemble_consensus(factor: Matrix, tasks: Tasks) -> Consensus:
    """Return F @ F.T in zarr chunks, each a task's work; or, where that is too large, F itself."""
    n = factor.shape[0]
    if n > MAX_TILED_SAMPLES:
        return FactoredConsensus(factor)
    side = -(-n // -(-n // _MAX_TILE_SIDE))  # equal tiles, so that the last is not mostly padding
    bands = [slice(start, start + side) for start in range(0, n, side)]
    upper = list(combinations_with_replacement(bands, 2))
    # Rebuilding a tile is quicker than reading it, so tiles are no checkpoints.
    tiles = tasks.map("consensus", _tile, factor, upper, keep=False)
    with tasks.timed("consensus"):
        consensus = TiledConsensus.empty(n, side)
        for (rows, columns), tile in zip(upper, tiles, strict=True):
            consensus.put(rows, columns, tile["values"])
    return consensus


def consensus_notices(consensus: Consensus) -> tuple[Notice, ...]:
    """Say so where the matrix was too large to assemble."""
    n = consensus.shape[0]
    if n <= MAX_TILED_SAMPLES:
        return ()
    text = (
        f"With {n:,} samples (over {MAX_TILED_SAMPLES:,}) the consensus matrix is kept as its "
        "factor, from which any part is computed exactly when it is read."
    )
    return (Notice(text),)


def _tile(factor: Matrix, bands: tuple[slice, slice]) -> Arrays:
    return {"values": product(factor, *bands)}
