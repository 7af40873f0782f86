"""From a fitted pricer to saved models with calibrated intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.learning.folds import Folds
from housesweep.pricing.intervals import Appraisal, Intervals, cross_fitted_half_widths
from housesweep.pricing.pricers import Blend, StudyModel
from housesweep.pricing.saved import Saved
from housesweep.tables.schema import Schema


@dataclass
class Calibrated:
    final: Saved
    last_fold: Saved
    # Each held-out sale's `price`, `estimate`, `low` and `high`.
    held_out: pd.DataFrame


@dataclass
class Assembly:
    name: str
    final: Blend | StudyModel
    last_fold: Blend | StudyModel
    held_out: Appraisal

    def calibrate(self, sales: pd.DataFrame, schema: Schema, folds: Folds) -> Calibrated:
        truth, training = folds.priced(sales[schema.target]), sales.iloc[list(folds)[-1].train]
        intervals, estimates = Intervals.fit(self.held_out, truth), np.exp(self.held_out.logs)
        factors = np.exp(cross_fitted_half_widths(self.held_out, truth, folds.by_time))
        return Calibrated(
            Saved.of(self.final, intervals, sales, schema, self.name),
            Saved.of(self.last_fold, intervals, training, schema, self.name),
            truth.assign(estimate=estimates, low=estimates / factors, high=estimates * factors),
        )
