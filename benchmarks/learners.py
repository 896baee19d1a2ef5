"""The blend's ranker beside other learners on the same examples: accuracy on a tuning split, and time for one answer.

python -m benchmarks.learners DATA [--sets merch diginetica]      (needs lightgbm and scipy)
"""

import argparse
import time
from pathlib import Path

import lightgbm
import numpy as np
from scipy.optimize import minimize

from benchmarks.blend_trials import logits_of, prepare
from benchmarks.public_sets import NAMES, print_by_set
from footfall.models.blend._gradient import Examples
from footfall.models.blend._network import BATCH
from footfall.models.blend.fitting import Fitting
from footfall.models.blend.learning import fit_rankers
from footfall.models.blend.signals import PRIOR, PRIOR_WEIGHTS

EXAMPLES = 30_000  # the latest, so that the slower learners finish


def prior_alone(examples):
    return logits_of(Fitting(examples, np.arange(EXAMPLES // 2), 0).ranker)


def adam(examples):
    return logits_of(fit_rankers(examples, len(examples.evidence), 0)[0])


def lbfgs(examples):
    rows = np.arange(len(examples.evidence))
    fitting = Fitting(examples, rows, 0)

    def objective(weights):
        loss, slope = fitting._loss(weights.astype(np.float32), rows, learn=True)
        moved = weights - fitting.weights
        return (loss + 15 * moved @ moved) / len(rows), (slope + 30 * moved) / len(rows)

    fitted = minimize(objective, fitting.weights, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    fitting.weights = fitted.x.astype(np.float32)
    return logits_of(fitting.ranker)


def trees(examples):
    def inputs(evidence):
        evidence[:, PRIOR] = evidence @ PRIOR_WEIGHTS
        return evidence

    present = examples.stand_ins > 0
    evidence = inputs((examples.evidence[present].astype(np.uint32) << 16).view(np.float32))
    wanted = np.broadcast_to(np.arange(BATCH) == 0, present.shape)[present]
    stand_ins, starts = examples.stand_ins[present], np.flatnonzero(wanted)
    owner = np.cumsum(wanted) - 1

    def softmax_loss(logits, _):
        odds = stand_ins * np.exp(logits - np.maximum.reduceat(logits, starts)[owner])
        shares = odds / np.add.reduceat(odds, starts)[owner]
        return shares - wanted, np.maximum(shares * (1 - shares), 1e-6)

    options = {"objective": softmax_loss, "max_bin": 63, "min_sum_hessian_in_leaf": 10, "lambda_l2": 10, "verbose": -1}
    data = lightgbm.Dataset(evidence, wanted, init_score=np.log(evidence[:, PRIOR] + 1e-5))
    booster = lightgbm.train(options | {"num_threads": 1}, data, 150)
    return lambda it: booster.predict(inputs(it), num_threads=1) + np.log(it[:, PRIOR] + 1e-5)


LEARNERS = {
    "The fixed weighing alone": prior_alone,
    "The network, with Adam": adam,
    "The network, with L-BFGS": lbfgs,
    "LightGBM, 150 trees": trees,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["merch", "diginetica"], choices=NAMES)
    options = parser.parse_args()
    columns = {name: {} for name in options.sets}
    for name, cells in columns.items():
        trial = prepare(options.data, name, 3)
        rows = np.flatnonzero(trial.practice.examples.stand_ins[:, 0])[-EXAMPLES:]
        examples = Examples(*(part[rows] for part in trial.practice.examples))
        shortlist = max((evidence.copy() for evidence, _, _ in trial.shortlists()), key=len)
        for title, learner in LEARNERS.items():
            started = time.thread_time()
            score = learner(examples)
            fitted = time.thread_time()
            for _ in range(200):
                score(shortlist)
            answer = (time.thread_time() - fitted) / 200 * 1e6
            recall, mrr = trial.accuracy(score)
            cells[title] = f"{recall:.2f} / {mrr:.2f}; {fitted - started:.0f} s; {answer:.0f} µs"
    print_by_set(columns, "Recall / MRR; CPU time to fit; to rank one shortlist")


if __name__ == "__main__":
    main()
