"""Time and peak memory of `train`, `evaluate` and `recommend` with the default model, as whole processes.

python -m benchmarks.training_cost DATA FOLDER [--events 2000000 20000000]

Simulated shops, with a product for every 40 events, are written to FOLDER and removed afterwards.
"""

import argparse
import multiprocessing
from pathlib import Path

from benchmarks.harness import FOOTFALL, row, succeeding, table
from benchmarks.public_sets import TITLES, training_arguments


def simulate(folder: Path, n_events: int) -> None:
    """Visits of about five events, each near a product drawn by Zipf's law. One event in 20 is a cart."""
    import numpy as np
    import polars as pl

    random, n_products = np.random.default_rng(0), n_events // 40
    session = np.cumsum(random.random(n_events) < 0.2)
    appeal = np.cumsum(1 / (random.permutation(n_products) + 50) ** 0.8)
    anchors = np.searchsorted(appeal, random.random(session[-1] + 1) * appeal[-1])
    product = (anchors[session] + random.laplace(0, 12, n_events).astype(int)) % n_products
    kinds = pl.Series(["view", "cart"]).gather((random.random(n_events) < 0.05).astype(int))
    events = pl.DataFrame({"session_id": session, "event": kinds, "item_id": product})
    events.write_parquet(folder / "events.parquet")
    events.head(n_events // 100).write_parquet(folder / "asked.parquet")
    number = pl.int_range(n_products)
    pl.select(
        item_id=number,
        title=pl.format("Style{} colour{}", number // 7, number % 11),
        category=pl.format("Aisle {} > Shelf {}", number // 5000, number // 100),
        brand=pl.format("Brand {}", number * 7919 % 997),
        price=number % 90 + 9.99,
    ).write_parquet(folder / "catalog.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", nargs="*", type=int, default=[2_000_000, 20_000_000])
    options = parser.parse_args()
    folder, model = options.folder, options.folder / "shop.model"
    folder.mkdir(exist_ok=True)

    def report(data: str, label: str, *arguments: object) -> None:
        cost = succeeding(*FOOTFALL, label.split()[0], *arguments).cost()
        row(data, f"`{label}`", cost, f"{model.stat().st_size / 1e6:.0f} MB" if label.startswith("train") else "")

    table("Data", "Command", "Time, peak memory", "Model")
    for name in ("merch", "diginetica"):
        report(TITLES[name], "train", *training_arguments(options.data, name), "-o", model, "--force")
    for n_events in options.events:
        # In a process of its own, since a child's peak memory starts from its parent's.
        writer = multiprocessing.get_context("spawn").Process(target=simulate, args=(folder, n_events))
        writer.start()
        writer.join()
        shop = folder / "events.parquet", "--catalog", folder / "catalog.parquet"
        data = f"{n_events:,} events, {n_events // 40:,} products"
        for goal in ("basket", "next"):
            report(data, f"train --goal {goal}", *shop, "--goal", goal, "-o", model, "--force")
        report(data, "recommend", model, "1234", "1240", "--explain")
        report(
            data, "recommend --sessions", model, "--sessions", folder / "asked.parquet", "-o", folder / "lists.parquet"
        )
        report(data, "evaluate", *shop)
    for name in ("events.parquet", "asked.parquet", "catalog.parquet", "lists.parquet", "shop.model"):
        (folder / name).unlink(missing_ok=True)


if __name__ == "__main__":
    main()
