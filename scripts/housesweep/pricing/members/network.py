"""A few small neural networks on the hedonic model's residuals, corrected by the neighbours."""

import itertools
from typing import Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.features import Features
from housesweep.pricing.members import Member
from housesweep.pricing.numerics import (
    Adam,
    Scaler,
    by_size,
    in_chunks,
    robust_spread,
    sample_weights,
)

HIDDEN = (96, 96, 48)
RATE = 3e-3
MOST_STEPS = 10_000
REFRESH_EPOCHS = 4
# In robust standard deviations: where the loss turns from squared to absolute.
HUBER = 0.5

Layers = list[tuple[Array, Array]]


class Network(Member):
    PRIOR = (0.12, 0.4, 0.25)

    name: str = "network"
    scaler: Scaler
    unit: float
    weights: list[Array]
    """All the weights of each network, in the order of its layers."""
    residuals: Array
    reads_effects: bool = False

    @classmethod
    def fit(cls, features: Features, target: Array, seed: int, effort: float = 1) -> Self:
        columns, sales = np.hstack([features.house, features.effects]), len(target)
        scaler = Scaler.fit(columns)
        inputs = in_chunks(lambda rows: scaler.transform(columns[rows]).astype("f", "C"), sales)
        unit = robust_spread(target - features.kriged)
        wanted = (target - features.hedonic) / unit
        random = np.random.default_rng(seed)
        work = by_size(sales, 4, 3.3, 1.4) * effort
        count = max(1, round(work))
        weights = [_train(inputs, wanted, features, random, min(work, 1)) for _ in range(count)]
        fitted = np.mean([_outputs(network, inputs) for network in weights], axis=0)
        residuals = features.neighbours.shrink(wanted - fitted)
        return cls(
            scaler=scaler, unit=unit, weights=weights, residuals=residuals, reads_effects=True
        )

    def predict(self, features: Features) -> Array:
        # In double precision, so that rounding does not depend on the other rows of a batch.
        inputs = self.scaler.transform(
            np.hstack([features.house, *[features.effects] * self.reads_effects])
        )
        own = np.mean([_outputs(network.astype(float), inputs) for network in self.weights], axis=0)
        correction = own + features.neighbours.mean(self.residuals)
        return np.asarray(features.hedonic + self.unit * correction)


def _shapes(width: int) -> list[tuple[int, int]]:
    return list(itertools.pairwise([width, *HIDDEN, 1]))


def _layers(weights: Array, width: int) -> Layers:
    """Views of each layer's matrix and bias."""
    layers, start = [], 0
    for rows, columns in _shapes(width):
        block = weights[start : start + (rows + 1) * columns].reshape(rows + 1, columns)
        layers.append((block[:-1], block[-1]))
        start += block.size
    return layers


def _forward(layers: Layers, inputs: Array) -> list[Array]:
    levels = [inputs]
    for matrix, bias in layers:
        level = levels[-1] @ matrix
        level += bias
        levels.append(np.maximum(level, 0, out=level) if len(bias) > 1 else level)
    return levels


def _outputs(weights: Array, inputs: Array) -> Array:
    layers = _layers(weights, inputs.shape[1])
    return in_chunks(lambda rows: _forward(layers, inputs[rows])[-1][:, 0], len(inputs))


def _backward(
    layers: Layers, inputs: Array, target: Array, row_weights: Array, slopes: Layers
) -> None:
    """Write the gradient of the weighted mean Huber loss into `slopes`."""
    levels = _forward(layers, inputs)
    delta = np.clip(levels.pop() - target, -HUBER, HUBER) * row_weights / len(inputs)
    for (matrix, _), (by_matrix, by_bias) in zip(layers[::-1], slopes[::-1], strict=True):
        level = levels.pop()
        np.matmul(level.T, delta, out=by_matrix)
        delta.sum(axis=0, out=by_bias)
        if levels:
            delta = np.dot(delta, matrix.T) * (level > 0)


def _train(
    inputs: Array, wanted: Array, features: Features, random: np.random.Generator, effort: float
) -> Array:
    sales, width = inputs.shape
    weights = np.zeros(sum((rows + 1) * columns for rows, columns in _shapes(width)), np.float32)
    gradient = np.zeros_like(weights)
    layers, slopes = _layers(weights, width), _layers(gradient, width)
    for matrix, bias in layers:
        matrix[:] = random.normal(
            0, (1 if len(bias) > 1 else 0.1) / len(matrix) ** 0.5, matrix.shape
        )
    batches = max(1, round(sales / by_size(sales, 64, 256, 256)))
    epochs = max(1, round(effort * min(by_size(sales, 15, 30, 14), MOST_STEPS / batches)))
    optimiser = Adam(weights, RATE, epochs * batches, decay=by_size(sales, 10, 1.5, 0.1))
    row_weights = sample_weights(features.hedonic, by_size(sales, 0.1, 0.5, 0.1))
    row_weights = (row_weights / row_weights.mean()).astype(np.float32)[:, None]
    for epoch in range(epochs):
        if epoch % REFRESH_EPOCHS == 0:
            # The network is asked only for what the neighbours will not supply.
            near = features.neighbours
            supplied = near.mean(near.shrink(wanted - _outputs(weights, inputs)))
            target = (wanted - supplied).astype(np.float32)[:, None]
        for rows in np.array_split(random.permutation(sales), batches):
            _backward(layers, inputs[rows], target[rows], row_weights[rows], slopes)
            optimiser.step(gradient)
    # Idle weights decay into subnormal numbers, which would slow every prediction.
    return np.where(np.abs(weights) < 1e-12, 0, weights)
