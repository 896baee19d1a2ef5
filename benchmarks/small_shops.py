"""The default model beside the baselines when it has only a few sessions to learn from.

python -m benchmarks.small_shops DATA

Each row is the mean of five stretches of the training sessions, tested on the 1,500 sessions after each.
"""

import sys
from pathlib import Path

import numpy as np

import footfall
from benchmarks.public_sets import NAMES, print_by_set, read_set

SIZES, STRETCHES, TESTED = (200, 1_000), 5, 1_500


def main() -> None:
    columns = {name: {} for name in NAMES}
    for name, cells in columns.items():
        sessions, _, catalog = read_set(Path(sys.argv[1]), name)
        for size in SIZES:
            recalls = {}
            for start in np.linspace(0, len(sessions) - size - TESTED, STRETCHES).astype(int):
                train, test = map(sessions.take, np.split(np.arange(start, start + size + TESTED), [size]))
                result = footfall.evaluate(train, catalog, test=test)
                for model in result.figures:
                    recalls.setdefault(model, []).append(100 * result[model]["recall"].value)
            baselines = np.array([recalls["most popular"], recalls["recently viewed"]])
            cells[f"{size:,} sessions"] = f"{np.mean(recalls['blend']):.1f} against {baselines.mean(axis=1).max():.1f}"
            cells[f"Smallest lead at {size:,}"] = f"{min(recalls['blend'] - baselines.max(axis=0)):+.1f}"
    print_by_set(columns, "Recall")


if __name__ == "__main__":
    main()
