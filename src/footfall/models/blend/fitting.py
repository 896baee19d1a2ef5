"""Fitting the ranker with Autograd's Adam. It starts from the fixed prior, and stops when validation stops gaining."""

from concurrent.futures import Executor
from functools import partial
from itertools import accumulate, pairwise
from math import ceil, log, prod

import numpy as np

from footfall.models.blend._gradient import Examples, add_gradient, new_workspace
from footfall.models.blend._network import LAYER_SHAPES, Layers, Ranker, Scaling, scale_inputs
from footfall.models.blend.signals import N_COLUMNS, PRIOR
from footfall.runtime.arrays import Array
from footfall.runtime.progress import progress

_MOST_PASSES = 14
_MOST_SEEN = 1_000_000  # examples, over all passes
_EXAMPLES_PER_STEP = 128
_FEWEST_STEPS = 40  # in a pass
_STEP_SIZES = (0.005, 0.0015)
_PULL = 30.0  # back to the starting weights, worth this many examples
_SAMPLED_FOR_SCALING = 2_000
_BITS_PER_NAT = (1 << 23) / log(2)
_PARTS = [slice(*ends) for ends in pairwise(accumulate(map(prod, LAYER_SHAPES), initial=0))]


class Fitting:
    """`weights` is all the layers as one vector. A `helper` thread takes half of each step."""

    def __init__(self, examples: Examples, rows: Array, seed: int, helper: Executor | None = None) -> None:
        self._examples, self._random = examples, np.random.default_rng(seed)
        self._scaling = _scaling(examples, self._random.permutation(rows)[:_SAMPLED_FOR_SCALING])
        self._spaces, self._helper = (new_workspace(), new_workspace()), helper
        self.weights = self._start = _starting_weights(self._scaling, self._random)
        self.passes = 0

    @property
    def ranker(self) -> Ranker:
        return Ranker(self._scaling, _layers(self.weights))

    def tune(self, rows: Array, validation: Array) -> None:
        """At each step size, pass over the rows for as long as the loss on the validation rows falls."""
        lowest, _ = self._loss(self.weights, validation, learn=False)
        most = min(_MOST_PASSES, _MOST_SEEN // len(rows)) if len(rows) else 0
        with progress("Fitting the ranker", most) as advance:
            for step_size in _STEP_SIZES:
                for _ in range(most // len(_STEP_SIZES)):
                    weights = self._after_pass(rows, step_size)
                    advance(1)
                    if (loss := self._loss(weights, validation, learn=False)[0]) >= lowest:
                        break
                    self.weights, self.passes, lowest = weights, self.passes + 1, loss

    def finish(self, rows: Array) -> None:
        """One more pass, for the rows that tuning left out; unless it found that there is too little to learn from."""
        if self.passes:
            self.weights = self._after_pass(rows, _STEP_SIZES[-1])

    def _after_pass(self, rows: Array, step_size: float) -> Array:
        """The mean of the weights over the second half of a pass, which is steadier than the last of them."""
        from autograd.misc.optimizers import adam

        steps = min(max(ceil(len(rows) / _EXAMPLES_PER_STEP), _FEWEST_STEPS), len(rows))
        batches, total = np.array_split(self._random.permutation(rows), steps), np.zeros(len(self.weights))

        def gradient(weights: Array, step: int) -> Array:
            np.add(total, weights, out=total, where=step >= steps // 2)
            slope = self._loss(weights.astype(np.float32), batches[step], learn=True)[1] / len(batches[step])
            pulled: Array = slope + _PULL / len(rows) * (weights - self._start)
            return pulled

        adam(gradient, self.weights, num_iters=steps, step_size=step_size)
        return (total / (steps - steps // 2)).astype(np.float32)

    def _loss(self, weights: Array, rows: Array, learn: bool) -> tuple[float, Array]:
        """Always summed in the same two halves, so that a helper changes no result."""
        ranker, sums = Ranker(self._scaling, _layers(weights)), np.zeros((2, len(weights)), np.float32)
        ours, theirs = (
            partial(add_gradient, ranker, self._examples, half, space, _layers(total), learn)
            for half, space, total in zip(np.array_split(rows, 2), self._spaces, sums, strict=True)
        )
        other = self._helper.submit(theirs).result if self._helper else theirs
        return ours() + other(), sums[0] + sums[1]


def _layers(weights: Array) -> Layers:
    return Layers(*(weights[part].reshape(shape) for part, shape in zip(_PARTS, LAYER_SHAPES, strict=True)))


def _scaling(examples: Examples, rows: Array) -> Scaling:
    """Each column's knee lies among its small values, and its inputs have a mean of 0 and a spread of about 1."""
    evidence = (examples.evidence[rows][examples.stand_ins[rows] > 0].astype(np.uint32) << 16).view(np.float32)
    evidence = np.vstack([evidence, np.zeros((1, N_COLUMNS), np.float32)])
    inputs, zeros = np.empty_like(evidence), np.zeros(N_COLUMNS, np.float32)
    knees = [np.quantile(column[column > 0], 0.1) if column.any() else 1.0 for column in evidence.T]
    knees[PRIOR] = 1e-5
    plain = Scaling(np.array(knees, np.float32), zeros + np.float32(1 / _BITS_PER_NAT), zeros)
    scale_inputs(plain, evidence, inputs)
    # A column without evidence in training is switched off: nothing says how to weigh it.
    scales = evidence.any(axis=0) / np.maximum(inputs.std(axis=0, dtype=np.float64), 0.25)
    scales[PRIOR] = 0.5
    shifts = -inputs.mean(axis=0, dtype=np.float64) * scales
    return Scaling(plain.knees, (scales / _BITS_PER_NAT).astype(np.float32), shifts.astype(np.float32))


def _starting_weights(scaling: Scaling, random: np.random.Generator) -> Array:
    """The logit starts as the logarithm of the prior."""
    weights = np.zeros(_PARTS[-1].stop, np.float32)
    layers = _layers(weights)
    for layer in (layers.first, layers.second):
        layer[:] = random.normal(0, len(layer) ** -0.5, layer.shape)
    layers.direct[PRIOR] = 1 / (scaling.scales[PRIOR] * _BITS_PER_NAT)
    return weights
