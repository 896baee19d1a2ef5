"""Accuracy of the default model on the public test sets, at each privacy floor, with and without the catalogue.

python -m benchmarks.accuracy DATA [--sets merch tmall]
"""

import argparse
from pathlib import Path

import footfall
from benchmarks.public_sets import NAMES, print_by_set, read_set

FLOORS, DEFAULT_FLOOR = (1, 2, 3, 5, 10), 3


def cell(result, model: str = "blend", targets: str = "all") -> str:
    figures = result.figures[model][targets]
    return f"{100 * figures['recall'].value:.2f} / {100 * figures['mrr'].value:.2f}"


def measure(data: Path, name: str) -> dict[str, str]:
    train, test, catalog = read_set(data, name)
    results = {floor: footfall.evaluate(train, catalog, test=test, min_sessions=floor) for floor in FLOORS}
    cells = {f"Floor {floor}" + ", the default" * (floor == DEFAULT_FLOOR): cell(it) for floor, it in results.items()}
    usual = results[DEFAULT_FLOOR]
    cells["Half of recall's 95% interval"] = (
        f"±{50 * (usual['blend']['recall'].high - usual['blend']['recall'].low):.1f}"
    )
    for floor in (1, DEFAULT_FLOOR) if catalog else ():
        cells[f"Floor {floor}, no catalogue"] = cell(footfall.evaluate(train, test=test, min_sessions=floor))
    for floor in (1, DEFAULT_FLOOR):
        cells |= {f"Floor {floor}, {it} targets": cell(results[floor], targets=it) for it in ("seen", "unseen")}
    cells |= {baseline.capitalize(): cell(usual, baseline) for baseline in ("most popular", "recently viewed")}
    if name == "merch":
        paper = footfall.evaluate(train, catalog, test=test, model="rules", attributes="both", weight="lift")
        cells["Rules by lift, factor 1/30"] = cell(paper, "rules")
        cells["The same, unseen targets"] = cell(paper, "rules", "unseen")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=NAMES, choices=NAMES)
    options = parser.parse_args()
    print_by_set({name: measure(options.data, name) for name in options.sets}, "Recall / MRR")


if __name__ == "__main__":
    main()
