"""How the miner's time changes with threads, workers and input, and what its small jobs cost.

python -m benchmarks.mining_scaling DATA FOLDER [small threads delta growth cluster]

FOLDER keeps the simulated inputs: public sequences drawn again and again, each time less a random tenth of their sets.
"""

import argparse
import filecmp
import gzip
import random
import timeit
from pathlib import Path

from benchmarks.harness import FOOTFALL, row, succeeding, table


def best(function, repeat=3, number=1):
    return min(timeit.repeat(function, number=number, repeat=repeat)) / number


def resampled(data, folder, name, count):
    path = folder / f"{name}-{count}.spmf"
    if not path.exists():
        rng = random.Random(count)
        with gzip.open(data / f"sequences/{name}.spmf.gz", "rt") as source, path.open("w") as file:
            for line in rng.choices(list(source), k=count):
                print(
                    *(f"{items}-1" for items in line.split("-1")[:-1] if rng.random() < 0.9), " -2", sep="", file=file
                )
    return path


def command(*arguments):
    return succeeding(*FOOTFALL, "mine", *arguments)


def small(data, folder):
    import footfall

    rng = random.Random(0)
    sequences = [rng.choices("ABCDE", k=5) for _ in range(10)]
    row(
        "`footfall.mine` on ten short sequences",
        f"{1e3 * best(lambda: footfall.mine(sequences, 2), number=200):.2f} ms",
    )


def threads(data, folder):
    import footfall

    for name, support in (("fifa", 1300), ("eshop", 2800), ("sign", 25)):
        path = data / f"sequences/{name}.spmf.gz"
        one, two = (best(lambda p=path, s=support, n=n: footfall.mine(p, s, threads=n), 2) for n in (1, 2))
        row(f"One thread and two: {name}, closed at {support:,}", f"{one:.2f} s and {two:.2f} s, {one / two:.2f}×")


def delta(data, folder):
    import numpy as np

    from benchmarks.merch_rules import merch_split
    from footfall.data.events import KIND_BITS
    from footfall.mining.found import Found
    from footfall.mining.search import Query, stream
    from footfall.mining.thinning import thin
    from footfall.models.rules.building import sequences_of
    from footfall.models.rules.store import TARGET, Setting
    from footfall.runtime.workers import Threads

    training, _ = merch_split(data)
    cases = sequences_of(training.cases, training.vocabulary, Setting("both", 5, 0, 10, 0, 0, False))
    query = Query(10, endings=np.arange(training.vocabulary.n_tokens) << KIND_BITS | TARGET)

    def search():
        return Found.join(list(stream(cases, query, Threads(1))))

    closed, label = search(), "merch's basket cases, attributes on both sides, support 10, one thread"
    row(label, f"{closed.size:,} closed patterns in {best(search):.2f} s")
    for size in (1, 5, 50, None):
        seconds = best(lambda size=size: thin(closed, size))
        row(
            f"The filter on those, {f'Δ = {size}' if size else 'maximal'}",
            f"{thin(closed, size).size:,} stay, in {seconds:.2f} s",
        )


def growth(data, folder):
    for name, count, support in (("kosarak", 200_000, "0.2%"), ("fifa", 20_000, "7%")):
        usual, tenfold = (
            command(resampled(data, folder, name, size), "--min-support", support, "-o", folder / "patterns.spmf")
            for size in (count, 10 * count)
        )
        row(f"{count:,} sequences like {name}'s at {support}, and ten times that", f"{usual.cost()}; {tenfold.cost()}")


def cluster(data, folder):
    from distributed import LocalCluster

    path, seconds = resampled(data, folder, "fifa", 200_000), []
    outputs = [folder / f"patterns-{workers}.spmf" for workers in (1, 2)]
    for count, output in enumerate(outputs, 1):
        with LocalCluster(n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as workers:
            run = command(path, "--min-support", "2.7%", "-o", output, "--cluster", workers.scheduler_address)
        seconds.append(run.seconds)
    assert filecmp.cmp(*outputs, shallow=False)
    times = f"{seconds[0]:.1f} s and {seconds[1]:.1f} s, {seconds[0] / seconds[1]:.2f}×, with identical files"
    row("One and two one-thread Dask workers: 200,000 sequences like fifa's at 2.7%", times)


if __name__ == "__main__":
    # Commands come first, while this process is too small to count towards their memory.
    measures = {measure.__name__: measure for measure in (growth, cluster, small, threads, delta)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("measures", nargs="*", default=list(measures))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    table("Measure", "Result")
    for name in options.measures:
        measures[name](options.data, options.folder)
