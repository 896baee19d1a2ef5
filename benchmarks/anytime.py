"""Each strategy run to completion beside a classical scan of all rules, and how far time budgets are overrun.

    python -m benchmarks.anytime DATA

The rules are those of merch with attributes on both sides, and of Diginetica by default; the visitors are test cases.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from numba import njit

import footfall
from benchmarks.harness import row, table
from benchmarks.merch_rules import merch_split
from footfall.data.events import KIND_BITS, KIND_MASK, KINDS
from footfall.models.cases import make_cases
from footfall.models.rules._firing import fire_all, matches, pause
from footfall.models.rules.scoring import RuleScorer
from footfall.models.rules.strategies import POLICIES, STRATEGIES
from footfall.models.scoring import UNLIMITED
from footfall.runtime.dispatch import specialised
from footfall.runtime.workers import Threads

VISITORS = 400
BUDGETS = {"20us": 20e-6, "100us": 100e-6, "500us": 500e-6, "1ms": 1e-3}


@njit(nogil=True, _nrt=False)
def scan(keys, key_offsets, masks, stakes, tally):
    """The classical scorer: try every rule in turn, with the matcher and the adding that the strategies use."""
    for rule in range(len(key_offsets) - 1):
        if matches(keys, key_offsets[rule], key_offsets[rule + 1], masks, 0):
            fire_all(stakes, tally, rule, rule + 1)
    pause(stakes, tally, 0, 0, True)


def classical(store, policy):
    scorer = RuleScorer(store, "confidence", 1 / 30, policy, "indexed")
    run = scorer.new_run()
    bound = *store.antecedent_keys(np.arange(len(store))), run.walk.masks, scorer.stakes, run.tally
    compiled = specialised(scan, *bound)
    return run, lambda: compiled(*bound)


def anytime(store, policy, strategy):
    run = RuleScorer(store, "confidence", 1 / 30, policy, strategy).new_run()
    return run, lambda: run.advance(UNLIMITED)


def answer_all(run, finish, histories):
    """The mean seconds of an answer, and all the scores."""
    seconds, scores = 0, []
    for events in histories:
        start = perf_counter()
        run.start(events, None)
        finish()
        seconds += perf_counter() - start
        scores.append(run.board.scores.copy())
    return seconds / len(histories), scores


def completion(title, store, histories):
    """The mean of an answer, in the best of three rounds."""
    histories = histories[:: len(histories) // VISITORS]
    for policy in POLICIES:
        contenders = {"scan": classical(store, policy), **{it: anytime(store, policy, it) for it in STRATEGIES}}
        expected, best = answer_all(*contenders["scan"], histories)[1], {}
        for _, (name, contender) in product(range(3), contenders.items()):
            seconds, scores = answer_all(*contender, histories)
            assert np.array_equal(scores, expected), name
            best[name] = min(seconds, best.get(name, seconds))
        times = (f"{seconds * 1e6:.1f}" for seconds in best.values())
        row(f"{title}, {len(store):,}", policy, *times, f"{best['scan'] / best['indexed']:.0f}×")


def overrun(model, visits, folder):
    table("µs late at p99 (answers cut short)", *BUDGETS)
    for strategy in STRATEGIES:
        model.strategy = strategy
        model.save(folder / "strategy.model")
        loaded, cells = footfall.load(folder / "strategy.model"), []
        loaded.recommend(visits[0])
        for budget, seconds in BUDGETS.items():
            late, cut = [], 0
            for visit in visits:
                start = perf_counter()
                items = loaded.recommend(visit, budget=budget)
                late.append(perf_counter() - start - seconds)
                cut += not items.complete
            cells.append(f"{max(0, np.percentile(late, 99)) * 1e6:.0f} ({cut / len(visits):.0%})")
        row(strategy, *cells)


def histories_of(cases):
    events, starts, ends = cases.histories
    return [events[start:end] for start, end in zip(starts, ends, strict=True)]


def diginetica(folder):
    model = footfall.Rules().fit(folder / "train.csv.gz", folder / "catalog.csv")
    store, test = model.recommender.scorer.rule_store, footfall.read_sessions(folder / "test.csv.gz")
    return store, histories_of(make_cases(store.vocabulary.encode_sessions(test), test.offsets, "next"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    training, cases = merch_split(data)
    model = footfall.Rules(attributes="both").fit_prepared(training, Threads())
    table("Rules", "Policy", "Scan", *STRATEGIES, "Scan over indexed")
    completion("merch", model.recommender.scorer.rule_store, histories := histories_of(cases))
    completion("Diginetica", *diginetica(data / "next-item/diginetica"))
    names = training.vocabulary.names
    visits = [[f"{KINDS[it & KIND_MASK]}:{names[it >> KIND_BITS]}" for it in history.tolist()] for history in histories]
    with TemporaryDirectory() as folder:
        overrun(model, visits, Path(folder))


if __name__ == "__main__":
    main()
