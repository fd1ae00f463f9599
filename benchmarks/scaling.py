"""How a batch scales with workers and with datasets, and what that implies for many nodes.

    python benchmarks/scaling.py [--datasets 200]

It needs two idle cores. Each figure comes from the real command on simulated cohorts.
"""

import argparse
import operator
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from tumordask.kernels.simulate import draw_pairs, simulate_expression
from tumordask.runtime.choice import open_runner
from tumordask.runtime.runner import Monitor
from tumordask.values.running import Running

SMALL, LARGE = (300, 2_000), (20_000, 1_000)  # samples, genes
N_FILES = 10  # the rows of a manifest take these in turn, each with a seed of its own
WORKERS_PER_NODE = 8


@dataclass
class Usage:
    seconds: float
    client_cpu: float  # with the scheduler, which a local cluster keeps in the client's process
    worker_cpu: float
    client_peak: int  # bytes


def write_cohort(stem: Path, shape: tuple[int, int], seed: int, suffix: str) -> None:
    values, classes = simulate_expression(*shape, 4, effect=1.0, seed=seed)
    samples = np.array([f"S{number}" for number in range(shape[0])])
    table = pd.DataFrame(values, samples, [f"G{number}" for number in range(shape[1])])
    if suffix == ".csv":
        table.T.to_csv(stem.with_suffix(suffix), float_format="%.3f")
    else:
        table.to_parquet(stem.with_suffix(suffix))
    pairs, same = draw_pairs(classes, shape[0], np.random.default_rng(seed))
    known = pd.DataFrame(samples[pairs], columns=["sample_a", "sample_b"])
    known["relation"] = np.where(same, "must-link", "cannot-link")
    known.to_csv(f"{stem}-pairs.csv", index=False)


def measure(folder: Path, *words: object) -> Usage:
    """Run the command into a new folder, and watch its processes."""
    with TemporaryDirectory(dir=folder) as output:
        command = [sys.executable, "-m", "tumordask", *map(str, words), "-o", output]
        start, peak, cpu = time.perf_counter(), 0, {}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        client = psutil.Popen(command, cwd=folder, **quiet)
        while client.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, client.memory_info().rss)
                for process in (client, *client.children()):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            time.sleep(0.2)
        seconds = time.perf_counter() - start
    if client.returncode:
        raise subprocess.CalledProcessError(client.returncode, command)
    return Usage(seconds, cpu.pop(client.pid), sum(cpu.values()), peak)


def batch(folder: Path, count: int, workers: int) -> Usage:
    rows = [f"d{i},c{i % N_FILES}.csv,c{i % N_FILES}-pairs.csv,4,{i}" for i in range(count)]
    (folder / "manifest.csv").write_text("\n".join(["name,expression,constraints,k,seed", *rows]))
    usage = measure(folder, "batch", "manifest.csv", "--workers", workers)
    print(
        f"{count:>8} {workers:>7} {usage.seconds:>7.1f} {usage.client_cpu:>12.1f} "
        f"{usage.worker_cpu:>13.1f} {usage.client_peak / 2**20:>15.0f}"
    )
    return usage


def task_seconds(running: Running, count: int = 2_000) -> float:
    """Return the time of a task that does nothing."""
    with open_runner(running, Monitor()) as runner:
        for items in (range(10), range(count)):  # the first only loads the workers' libraries
            start = time.perf_counter()
            runner.map(("nothing", ""), operator.add, 0, items, lambda *_: None)
        return (time.perf_counter() - start) / count


def idle_share(seconds: float = 10.0) -> float:
    """Return the share of a core that the client's process takes to keep up an idle cluster."""
    with open_runner(Running(workers=2), Monitor()):
        start = time.process_time()
        time.sleep(seconds)
        return (time.process_time() - start) / seconds


def project(title: str, client: float, worker: float, overlap: bool) -> None:
    """Print the speed-ups that the client's share allows. In a batch it overlaps the workers'."""
    print(f"\n{title}: {client:.3f} s on the client and {worker:.3f} s on workers")
    print(f"  serial share {client / (client + worker):.1%}")
    combine = max if overlap else operator.add
    for nodes in (1, 10, 100):
        gain = combine(client, worker) / combine(client, worker / (nodes * WORKERS_PER_NODE))
        print(f"  projected, {nodes} nodes of {WORKERS_PER_NODE} workers: {gain:.1f} x one worker")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=200)
    most = parser.parse_args().datasets
    fewest = max(most // 10, 2)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for seed in range(N_FILES):
            write_cohort(folder / f"c{seed}", SMALL, seed, ".csv")
        write_cohort(folder / "large", LARGE, 0, ".parquet")
        measure(folder, "run", "c0.csv", "-k", 4, "--constraints", "c0-pairs.csv")  # compiles
        print("datasets workers seconds client CPU s workers CPU s client peak MiB")
        few, two, one = batch(folder, fewest, 2), batch(folder, most, 2), batch(folder, most, 1)
        words = ("run", "large.parquet", "-k", 4, "--constraints", "large-pairs.csv")
        large = measure(folder, *words, "--workers", 2)
    print(f"\n2 workers against 1: {one.seconds / two.seconds:.2f} x faster (at least 1.7)")
    growth = two.client_peak / few.client_peak
    print(f"client's peak, {most} datasets against {fewest}: {growth:.2f} x (at most 1.2)")
    for place, running in (("threads", Running()), ("a cluster", Running(workers=2))):
        print(f"an empty task on {place}: {task_seconds(running) * 1e3:.2f} ms")
    idle = idle_share()  # grows with the time, not with the datasets, so it limits no speed-up
    print(f"an idle cluster: {idle:.1%} of a core in the client's process")
    busy = two.client_cpu - few.client_cpu - idle * (two.seconds - few.seconds)
    client = max(busy, 0) / (most - fewest)
    worker = (two.worker_cpu - few.worker_cpu) / (most - fewest)
    project(f"each further dataset of {SMALL[0]:,} x {SMALL[1]:,}", client, worker, overlap=True)
    title = f"one run of {LARGE[0]:,} x {LARGE[1]:,}"
    project(title, large.client_cpu - idle * large.seconds, large.worker_cpu, overlap=False)


if __name__ == "__main__":
    main()
