"""The blend, in the form in which a saved model prices with it."""

from typing import Literal

import numpy as np
import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.donors import placed, unplaced
from housesweep.pricing.features.inputs import Encoder
from housesweep.pricing.features.market import Market
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.members import StoredMember
from housesweep.pricing.state import State

UNPLACED_AT_ONCE = 1000


def blend_difficulty(member_logs: Array, difficulty: Array) -> Array:
    """Members that disagree are one more sign of a house that is hard to price."""
    return np.column_stack([difficulty, np.log(member_logs.std(axis=1) + 0.005)])


class Blend(State):
    kind: Literal["blend"] = "blend"
    preparer: Preparer
    members: list[StoredMember]
    weights: list[float]
    limits: tuple[float, float]

    @property
    def encoder(self) -> Encoder:
        return self.preparer.encoder

    @property
    def market(self) -> Market:
        return self.preparer.market

    @property
    def site_columns(self) -> list[str]:
        """The address and the parcel number, if they are read."""
        return self.preparer.site_columns

    @property
    def locates_sites(self) -> bool:
        return bool(self.preparer.sites)

    def appraise(self, houses: pd.DataFrame, own_sales: bool = True) -> Appraisal:
        if self.preparer.donors is None or not (lost := unplaced(self.preparer, houses)).any():
            return self._as_given(houses, own_sales)
        parts = [self._as_given(houses[~lost], own_sales)] if not lost.all() else []
        for rows in np.array_split(np.flatnonzero(lost), lost.sum() // UNPLACED_AT_ONCE + 1):
            copies = placed(self.preparer, houses.iloc[rows])
            parts.append(self._as_given(copies, own_sales).averaged(len(rows)))
        return Appraisal.join(parts).take(np.argsort(np.argsort(lost, kind="stable")))

    def _as_given(self, houses: pd.DataFrame, own_sales: bool) -> Appraisal:
        features = self.preparer.transform(houses, own_sales)
        logs = np.column_stack([m.predict(features) + features.market for m in self.members])
        logs = np.clip(logs, *np.log(self.limits))
        return Appraisal(
            logs @ self.weights,
            blend_difficulty(logs, features.difficulty),
            features.guess_variance,
            features.months_ahead,
        )
