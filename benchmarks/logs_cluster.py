"""`footfall sessions --cluster` on two one-thread Dask workers and on one, with the results compared.

python -m benchmarks.logs_cluster FOLDER [--lines 30000000]. FOLDER keeps the simulated logs.
"""

import argparse
from pathlib import Path

import polars as pl
from distributed import LocalCluster

from benchmarks.harness import FOOTFALL, row, succeeding, table
from benchmarks.logs_inputs import LINES_PER_FILE, prepared

# Left alone, Polars would give one worker both cores.
ONE_THREAD = {"POLARS_MAX_THREADS": "1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=30_000_000)
    options = parser.parse_args()
    logs, shop = prepared(options.folder, options.lines, options.lines // LINES_PER_FILE, ".gz")
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "env": ONE_THREAD}
    seconds, outputs = [], [options.folder / f"events-{workers}.parquet" for workers in (1, 2)]
    for workers, output in enumerate(outputs, 1):
        with LocalCluster(n_workers=workers, **settings) as cluster:
            where = "--cluster", cluster.scheduler_address
            seconds.append(succeeding(*FOOTFALL, "sessions", *logs, "--shop", shop, "-o", output, *where).seconds)
    assert pl.read_parquet(outputs[0]).equals(pl.read_parquet(outputs[1]))
    table("`sessions --cluster`", "One worker", "Two workers", "Gain")
    row(
        f"{options.lines:,} lines in {len(logs)} files",
        *(f"{it:.1f} s" for it in seconds),
        f"{seconds[0] / seconds[1]:.2f}×",
    )


if __name__ == "__main__":
    main()
