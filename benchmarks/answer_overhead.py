"""What `model.recommend` costs besides the model's own work, on simulated catalogues of three sizes.

    python -m benchmarks.answer_overhead

The Markov model does almost nothing, so the time is that of reading events, filtering, ranking and building the list.
"""

import time
from itertools import cycle, islice

import numpy as np
import polars as pl

import footfall
from benchmarks.harness import row, table

SIZES = (500, 50_000, 500_000)
CALLS, VISITS, VIEWED, CATEGORIES = 20_000, 20_000, 300, 1000


def simulated(size: int) -> tuple[footfall.Model, pl.DataFrame, list[list[str]]]:
    """The same visits at every size, to the first few hundred products. There are three brands."""
    random, number = np.random.default_rng(0), pl.int_range(size)
    catalog = pl.select(
        item_id=pl.format("product-{}", number),
        category=pl.format("Aisle {} > Shelf {}", number % 10, number % CATEGORIES),
        brand=pl.format("Brand {}", number % 3),
        price=number % 90 + 9.99,
    )
    paths = (random.integers(VIEWED, size=(VISITS, 1)) + random.integers(12, size=(VISITS, 3)).cumsum(1)) % VIEWED
    visits = [[f"product-{product}" for product in path] for path in paths]
    events = pl.DataFrame({"item_id": visits}).with_row_index("session_id").explode("item_id")
    return footfall.train(events, catalog, model="markov"), catalog, visits


def median_microseconds(model: footfall.Model, visits: list[list[str]], choices: list[dict]) -> float:
    times, clock = [], time.perf_counter
    for events, options in islice(zip(cycle(visits), cycle(choices)), CALLS):
        start = clock()
        model.recommend(events, **options)
        times.append(clock() - start)
    return float(np.median(times)) * 1e6


def measure(size: int) -> dict[str, float]:
    model, catalog, visits = simulated(size)
    start = time.perf_counter()
    rules = {"hide": "category:Aisle 3", "pin": ["product-7"], "boost": {"brand:Brand 1": 2}, "cap": {"category": 2}}
    merchandised = model.merchandise(feed=catalog, **rules)
    merchandising = time.perf_counter() - start
    shelves = [{"category": f"Aisle {shelf % 10} > Shelf {shelf}"} for shelf in range(min(CATEGORIES, size))]
    cases = {
        "k = 5": (model, [{}]),
        "k = 20": (model, [{"k": 20}]),
        "a time budget": (model, [{"budget": "2ms"}]),
        "ten excluded": (model, [{"exclude": [f"product-{product}" for product in range(10)]}]),
        "rules and a feed": (merchandised, [{}]),
        "caps that leave the list short": (model.merchandise(cap={"brand": 1}), [{}]),
        "one category": (model, shelves[:1]),
        "each category in turn": (model, shelves),
    }
    found = {f"{name}, µs": median_microseconds(it, visits, choices) for name, (it, choices) in cases.items()}
    return {**found, "applying the rules and feed, ms": merchandising * 1e3}


if __name__ == "__main__":
    measure(SIZES[0])  # loads the kernels
    columns = [measure(size) for size in SIZES]
    table("Products", *(f"{size:,}" for size in SIZES))
    for name in columns[0]:
        row(name, *(f"{column[name]:.1f}" for column in columns))
