"""Time and memory of `inspect` and `sessions` on gzipped logs of three sizes, and of `train` on their store.

python -m benchmarks.logs_growth FOLDER [--lines 1000000 10000000]. FOLDER keeps the simulated logs.
"""

import argparse
import shutil
from pathlib import Path

from benchmarks.harness import FOOTFALL, succeeding, table_of_columns
from benchmarks.logs_inputs import LINES_PER_FILE, prepared

MOST_LINES_FOR_ALL = 10_000_000  # past it, only the store is made and trained on


def measure(folder: Path, lines: int) -> dict[str, str]:
    logs, shop = prepared(folder, lines, max(1, lines // LINES_PER_FILE), ".gz")
    store, sessions = folder / "store", ("sessions", *logs, "--shop", shop, "-o")
    shutil.rmtree(store, ignore_errors=True)
    commands = {
        "`sessions -o store/`": (*sessions, store),
        "`train store/`": ("train", store, "-o", folder / "shop.model", "--force"),
    }
    if lines <= MOST_LINES_FOR_ALL:
        commands["`sessions -o store/` again"] = (*sessions, store)
        commands |= {f"`sessions -o {name}`": (*sessions, folder / name) for name in ("events.csv", "events.parquet")}
        commands["`inspect`"] = ("inspect", *logs)
    cells = {label: succeeding(*FOOTFALL, *command).cost() for label, command in commands.items()}
    return cells | {"The store's size": f"{sum(path.stat().st_size for path in store.iterdir()) / 1e6:,.0f} MB"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, nargs="+", default=[1_000_000, 10_000_000, 60_000_000])
    options = parser.parse_args()
    table_of_columns("Lines", {f"{lines:,}": measure(options.folder, lines) for lines in options.lines})


if __name__ == "__main__":
    main()
