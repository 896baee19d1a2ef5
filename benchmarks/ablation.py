"""What each of the blend's signals is worth, on the latest training sessions and never on a test set.

python -m benchmarks.ablation DATA [--sets merch tmall] [--floor 3]

The ranker is fitted again without the signal. The candidates stay the same.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.blend_trials import logits_of, prepare
from benchmarks.public_sets import NAMES, print_by_set
from footfall.models.blend.learning import fit_rankers
from footfall.models.blend.signals import SIGNALS


def without(trial, columns, seed=0):
    """Recall, and the mean of -log(the target's probability) where it is a candidate: the steadier of the two."""
    examples, held_out, _ = trial.practice
    kept = examples.evidence[:, :, columns].copy()
    examples.evidence[:, :, columns] = 0
    logits = logits_of(fit_rankers(examples, held_out, seed, threads=2)[0])
    examples.evidence[:, :, columns] = kept

    def score(evidence):
        evidence[:, columns] = 0
        return logits(evidence)

    scored = ((score(evidence)[:size], place) for evidence, size, place in trial.shortlists() if place >= 0)
    return trial.accuracy(score)[0], np.mean([np.logaddexp.reduce(it) - it[place] for it, place in scored])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=NAMES, choices=NAMES)
    parser.add_argument("--floor", type=int, default=3)
    options = parser.parse_args()
    columns = {name: {} for name in options.sets}
    for name, cells in columns.items():
        trial = prepare(options.data, name, options.floor)
        whole = np.array(without(trial, slice(0)))
        cells["All signals"] = "{:.2f} / {:.3f}".format(*whole)
        changes = [("Another seed", slice(0), 1), *((f"Without {it}", SIGNALS[it], 0) for it in SIGNALS)]
        for label, signal, seed in changes:
            cells[label] = "{:+.2f} / {:+.3f}".format(*without(trial, signal, seed) - whole)
    print_by_set(columns, "Recall / loss")


if __name__ == "__main__":
    main()
