"""scikit-learn's trees, forests and gradient boosting as plain arrays."""

from typing import Any, Self

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.numerics import in_chunks
from housesweep.pricing.state import State

# Pairs of a house and a tree that are walked at once.
WALKS = 200_000


class TreeArrays(State):
    """The nodes of all the trees, end to end. A leaf has the feature -1."""

    roots: Array
    feature: Array
    threshold: Array
    # For each node, where the larger values go, then the others.
    children: Array
    blank_goes_left: Array
    # Already times the tree's weight.
    value: Array
    base: float = 0

    @classmethod
    def of(cls, estimator: Any, features: Array) -> Self:
        """`features` has any row, from which a booster's starting value is worked out."""
        trees = [tree.tree_ for tree in np.ravel(getattr(estimator, "estimators_", estimator))]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        weight = getattr(estimator, "learning_rate", 1 / len(trees))

        def joined(name: str) -> Array:
            return np.concatenate([np.ravel(getattr(tree, name)) for tree in trees])

        offsets = np.repeat(roots, [tree.node_count for tree in trees])[:, None]
        sides = np.column_stack([joined("children_right"), joined("children_left")])
        arrays = cls(
            roots=roots,
            feature=np.maximum(joined("feature"), -1).astype(np.int32),
            threshold=joined("threshold"),
            children=(sides + offsets).astype(np.int32),
            blank_goes_left=joined("missing_go_to_left").astype(bool),
            value=weight * joined("value"),
        )
        if hasattr(estimator, "init_"):
            arrays.base = float((estimator.predict(features[:1]) - arrays.predict(features[:1]))[0])
        return arrays

    def predict(self, columns: Array) -> Array:
        # The library compares in single precision.
        values, size = columns.astype(np.float32), max(WALKS // len(self.roots), 1)
        return self.base + in_chunks(lambda rows: self._sum(values[rows]), len(values), size)

    def _sum(self, values: Array) -> Array:
        nodes = np.tile(self.roots, len(values))
        walking = np.flatnonzero(self.feature[nodes] >= 0)
        while len(walking):
            at = nodes[walking]
            cells = values[walking // len(self.roots), self.feature[at]]
            left = np.where(np.isnan(cells), self.blank_goes_left[at], cells <= self.threshold[at])
            nodes[walking] = self.children[at, left.astype(np.intp)]
            walking = walking[self.feature[nodes[walking]] >= 0]
        return np.asarray(self.value[nodes].reshape(len(values), -1).sum(axis=1))
