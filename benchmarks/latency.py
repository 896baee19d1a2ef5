"""One recommendation from Python on Diginetica beside wsknn's, and the commands' start-up beside bare imports.

python -m benchmarks.latency DATA ENVIRONMENT

ENVIRONMENT has recommender_requirements.txt installed.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import footfall
from benchmarks.accuracy_of_peers import ask_peer
from benchmarks.harness import row, table
from benchmarks.public_sets import folder_of, read_set

EVERY = 10
BUDGETS = (10, 20, 40, 60, 100, 200)  # µs
IMPORTS = {"--help": "cyclopts, rich.console, rich.markdown, rich.panel, rich.table", "recommend": "cyclopts, numba"}


def fastest(*command: object) -> float:
    seconds = []
    for _ in range(7):
        started = time.perf_counter()
        subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def answers(model, cases, **options) -> tuple[np.ndarray, float]:
    """The median and p99 in µs, and recall."""
    seconds, hits = [], 0
    for prefix, target in cases:
        started = time.perf_counter()
        items = model.recommend(prefix, **options)
        seconds.append(time.perf_counter() - started)
        hits += any(item.item_id == target for item in items)
    return np.percentile(seconds, [50, 99]) * 1e6, 100 * hits / len(cases)


def beside_wsknn(model, cases, folder: Path, environment: Path) -> None:
    figures = {
        f"The blend, {it or 'complete'}": answers(model, cases, k=20, budget=it) for it in (None, "9steps", "2steps")
    }
    for title, options in {"wsknn with its defaults": ["--defaults"], "wsknn with its best setting": []}.items():
        found = ask_peer(environment, folder, "wsknn", EVERY, *options)
        figures[title] = np.array(found["microseconds"]), found["recall"]
    table("", "Median", "p99", "Recall", "Over the complete blend's time")
    for title, (times, recall) in figures.items():
        ratios = "{:.1f}× and {:.1f}×".format(*times / figures["The blend, complete"][0]) if "wsknn" in title else ""
        row(title, *(f"{it:,.0f} µs" for it in times), f"{recall:.1f}", ratios)
    table("Budget", *(f"{budget} µs" for budget in BUDGETS))
    row("Late at p99", *(f"{max(0, answers(model, cases, budget=f'{it}us')[0][1] - it):.0f} µs" for it in BUDGETS))


def main() -> None:
    data, environment = map(Path, sys.argv[1:])
    train, test, catalog = read_set(data, "diginetica")
    visits = test.to_polars().group_by("session_id", maintain_order=True).agg("item_id")["item_id"].to_list()
    cases = [(visit[:end], visit[end]) for visit in visits for end in range(1, len(visit))][::EVERY]
    with TemporaryDirectory() as folder:
        footfall.train(train, catalog).save(path := Path(folder, "shop.model"))
        model = footfall.load(path)
        model.recommend(cases[0][0])
        beside_wsknn(model, cases, folder_of(data, "diginetica"), environment)
        table("Command", "Takes", "The bare imports of its libraries", "Ratio")
        for command in (["--help"], ["recommend", path, "1"]):
            ours, bare = fastest("-m", "footfall", *command), fastest("-c", f"import {IMPORTS[command[0]]}")
            row(f"`footfall {command[0]}`", f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.2f}×")


if __name__ == "__main__":
    main()
