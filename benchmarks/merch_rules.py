"""Rule counts and recall@5 on merch's basket cases, trained before 17 September 2016 and tested on the rest.

python -m benchmarks.merch_rules DATA
"""

import argparse
from pathlib import Path
from time import perf_counter

import footfall
from benchmarks.harness import row, table
from benchmarks.public_sets import read_set
from footfall.models.cases import make_cases
from footfall.models.rules.scoring import RuleScorer
from footfall.models.rules.store import ATTRIBUTES, WEIGHTS
from footfall.models.training import Training
from footfall.runtime.workers import Threads
from footfall.studies.grid import factor_name
from footfall.studies.trial import Trial


def merch_split(data):
    """The training, and the test cases."""
    train, test, catalog = read_set(data, "merch")
    training = Training.prepare(train, catalog, "basket", 3)
    return training, make_cases(training.vocabulary.encode_sessions(test), test.offsets, "basket")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    training, cases = merch_split(parser.parse_args().data)
    trial = Trial(training, cases, 5)
    print(f"{training.cases.size:,} training cases and {cases.size:,} test cases.")
    table("Attributes", "Factor", "Closed rules", "Learned in", *(weight.capitalize() for weight in WEIGHTS))
    footfall.Rules().learn(training, Threads())  # loads the kernels
    for attributes in ATTRIBUTES:
        start = perf_counter()
        store = footfall.Rules(attributes=attributes).learn(training, Threads()).rule_store
        size = f"{len(store):,}", f"{perf_counter() - start:.2f} s"
        for factor in (1, 1 / 30, 1 / 1000) if attributes == "both" else (1,):
            hits = (trial.hits(RuleScorer(store, weight, factor, "sum", "indexed")) for weight in WEIGHTS)
            row(attributes, factor_name(factor), *size, *(f"{100 * it.mean():.1f}" for it in hits))


if __name__ == "__main__":
    main()
