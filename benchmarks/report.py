"""The cost and the size of the report, from a small cohort to a very large one.

    python benchmarks/report.py [--samples 174 5000 100000] [--genes 1571]

Each cohort is simulated with 10 subtypes, clustered and stored. `tumordask report` then
runs in a new process, so that the imports count. The yardstick is the CPU time of
`python -c "import sklearn.cluster, pandas, matplotlib.pyplot"`.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tumordask import TumorClustering
from tumordask.kernels.simulate import simulate_expression

YARDSTICK = "import sklearn.cluster, pandas, matplotlib.pyplot"


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, nargs="+", default=[174, 5000, 100_000])
    parser.add_argument("--genes", type=int, default=1571)
    arguments = parser.parse_args()
    yardstick = min(cpu_seconds("-c", YARDSTICK) for _ in range(3))
    print("samples  CPU s  yardsticks  page MB")
    for n in arguments.samples:
        with tempfile.TemporaryDirectory() as folder:
            values, _ = simulate_expression(n, arguments.genes, 10)
            TumorClustering(10, n_members=20, random_state=0, store=folder).fit(values)
            seconds = cpu_seconds("-m", "tumordask", "report", folder)
            size = Path(folder, "report.html").stat().st_size / 1e6
        print(f"{n:7} {seconds:6.2f} {seconds / yardstick:11.2f} {size:8.2f}")


if __name__ == "__main__":
    main()
