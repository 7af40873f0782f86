"""Parcel numbers: which sales are of one parcel, and which parcels are near in number."""

import hashlib
import re
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from housesweep.arrays import Array, evenly
from housesweep.pricing.state import State

GROUP = re.compile(r"[^\W_]+")
LONGEST = 32
# The step between the closest numbers that there are.
CLOSEST = 0.02
# In standard errors: how clearly neighbours in number must be alike in price.
EVIDENCE = 3.5
# In log price: neighbours in number that are usually closer than this were sorted by price.
SORTED_BY_PRICE = 0.02


class Numbered(NamedTuple):
    ranks: Array
    """Each house's place among the sold parcels, or -1."""
    positions: Array
    """On the line of parcels, or NaN."""

    @classmethod
    def unknown(cls, count: int) -> "Numbered":
        return cls(np.full(count, -1), np.full(count, np.nan))


class Ids(State):
    """The sales' ids in order. Punctuation, letter case and leading zeros make no difference."""

    column: str
    groups: list[int]
    """The width of each group of characters, so that 1-9 comes before 1-10."""
    width: int = 0
    keys: Array

    @classmethod
    def rank(cls, cells: pd.Series) -> tuple[Self, Array]:
        """The ids, and each cell's place among them; -1 for a blank."""
        known = cells.dropna()
        sample = [GROUP.findall(text) for text in known.iloc[evenly(len(known), 5000)]]
        groups = [_usual_width(group) for group in zip_longest(*sample, fillvalue="")]
        ids = cls(column=str(cells.name), groups=groups, keys=np.zeros(0))
        ids.width = _usual_width(["".join(map(str.zfill, text, groups)) for text in sample])
        keys = ids.keys_of(cells)
        ids.keys, ranks = np.unique(keys, return_inverse=True)
        if ids.keys[0] == b"":
            ids.keys, ranks = ids.keys[1:], ranks - 1
        return ids, ranks

    def keys_of(self, cells: pd.Series) -> Array:
        return np.array([self._key(text) for text in cells.astype("str").fillna("").tolist()], "S")

    def find(self, cells: pd.Series) -> Array:
        """Each cell's place among the ids; -1 if it is not there."""
        after, found = self.search(self.keys_of(cells))
        return np.where(found, after, -1)

    def search(self, keys: Array) -> tuple[Array, Array]:
        """The place of the first id that is not below each key, and whether it is that key."""
        # At another width, NumPy would copy all the ids.
        after = np.searchsorted(self.keys, keys.astype(self.keys.dtype))
        if not len(self.keys):
            return after, np.zeros(len(keys), bool)
        return after, self.keys[np.minimum(after, len(self.keys) - 1)] == keys

    def _key(self, text: str) -> bytes:
        if not text.isdigit():
            groups = GROUP.findall(text.upper().removesuffix(".0"))
            text = "".join([*map(str.zfill, groups, self.groups), *groups[len(self.groups) :]])
        if not text:
            return b""
        key = (text.lstrip("0") or "0" if text.isdigit() else text).zfill(self.width).encode()
        return (
            key
            if len(key) <= LONGEST
            else key[:LONGEST] + hashlib.sha256(key).hexdigest()[:12].encode()
        )


def _usual_width(texts: "list[str] | tuple[str, ...]") -> int:
    lengths = [len(text) for text in texts if text] or [0]
    return int(min(np.quantile(lengths, 0.98, method="higher"), LONGEST))


def is_counter(ids: Ids, ranks: Array) -> bool:
    """Whether the ids only count rows, so that another file's will start again from 1."""
    ranks = ranks[ranks >= 0]
    if len(ranks) < 2 or len(ranks) - len(ids.keys) > len(ranks) / 1000:
        return False
    ends = [re.fullmatch(rb"0*(\D*)(\d+)", ids.keys[at]) for at in (0, -1)]
    if ends[0] is None or ends[1] is None or ends[0][1] != ends[1][1]:
        return False
    density = len(ids.keys) / (abs(int(ends[1][2]) - int(ends[0][2])) + 1)
    # A filter may have taken most of the rows out.
    return bool(density > (0.1 if (np.diff(ranks) > 0).all() else 0.4))


class Parcels(Ids):
    """The parcels on a line, each as far from the next as their prices are unlike."""

    steps: Array | None = None
    """The step between two neighbours in number, by how many first characters they share.

    None unless the sales show that nearness in number means nearness in price.
    """
    positions: Array = np.zeros(0)

    @property
    def ordered(self) -> bool:
        return self.steps is not None

    @classmethod
    def fit_transform(
        cls, cells: pd.Series, residuals: Array | None, logs: Array
    ) -> tuple[Self, Numbered]:
        """With `residuals`, the parcels are put on a line if those allow it."""
        parcels, ranks = cls.rank(cells)
        known = ranks >= 0
        positions = np.full(len(ranks), np.nan)
        if residuals is not None and len(parcels.keys) > 1 and not is_counter(parcels, ranks):
            one_sale = np.flatnonzero(known)[np.unique(ranks[known], return_index=True)[1]]
            scores = residuals[one_sale] - residuals[one_sale].mean()
            products = scores[1:] * scores[:-1]
            alike = products.sum() > EVIDENCE * np.linalg.norm(products)
            if alike and np.median(np.abs(np.diff(logs[one_sale]))) > SORTED_BY_PRICE:
                shared = _shared(parcels.keys[1:], parcels.keys[:-1])
                parcels.steps = _steps(shared, products, parcels.keys.itemsize + 1)
                parcels.positions = np.append(0, np.cumsum(parcels.steps[shared]))
                positions[known] = parcels.positions[ranks[known]]
        return parcels, Numbered(ranks, positions)

    def transform(self, houses: pd.DataFrame) -> Numbered:
        """An unsold parcel lies between its neighbours in number, nearer the more alike."""
        keys = self.keys_of(houses.reindex(columns=[self.column])[self.column])
        after, found = self.search(keys)
        ranks = np.where(found, after, -1)
        if self.steps is None:
            return Numbered(ranks, np.full(len(keys), np.nan))
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(self.keys) - 1)
        cut = keys.astype(self.keys.dtype)
        before, beyond = (self.steps[_shared(cut, self.keys[side])] for side in (left, right))
        start, end = self.positions[left], self.positions[right]
        between = start + (end - start) * before / (before + beyond)
        between = np.where(left < right, between, start + np.where(after, before, -beyond))
        return Numbered(ranks, np.where(keys == b"", np.nan, np.where(found, end, between)))


def _shared(one: Array, other: Array) -> Array:
    """How many first characters each pair of keys has in common."""
    first, second = (keys.view(np.uint8).reshape(len(keys), keys.itemsize) for keys in (one, other))
    return np.asarray(np.logical_and.accumulate(first == second, axis=1).sum(axis=1))


def _steps(shared: Array, products: Array, lengths: int) -> Array:
    """So that the residuals' correlation falls by a factor e with each unit of distance."""
    from scipy.optimize import isotonic_regression  # Pricing from a saved model need not wait.

    counts = np.bincount(shared, minlength=lengths)
    seen = np.flatnonzero(counts >= min(30, counts.max()))
    means = np.bincount(shared, products)[seen] / counts[seen]
    covariance = isotonic_regression(means, weights=counts[seen]).x
    usual = max(np.interp(np.quantile(shared, 0.75), seen, covariance), 1e-12)
    kept = np.interp(np.arange(lengths), seen, covariance, left=0) / usual
    return np.asarray(CLOSEST - np.log(np.clip(kept, 0.02, 1)))
