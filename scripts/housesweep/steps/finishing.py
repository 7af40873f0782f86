"""What a saved model learns last, from its held-out sales, for its values to be defended."""

import numpy as np
import pandas as pd

from housesweep.arrays import evenly
from housesweep.pricing.assembly import Calibrated
from housesweep.pricing.model import Model
from housesweep.pricing.prior import RollTerms
from housesweep.pricing.saved import Saved
from housesweep.roll.equity import fit_equity

SAMPLE = 1000
MOST_SHRINKAGE = 5


def finish(
    made: Calibrated, sales: pd.DataFrame, equity: bool = False, roll: RollTerms | None = None
) -> Calibrated:
    """Held-out sales gain `plain` and `equitable` estimates; `estimate` is the one in use."""
    final, held_out = made.final.model_copy(update={"roll": roll}), made.held_out
    if not final.without_own_sales:
        final.shrinkage = _shrinkage(made.final, sales, held_out)
    calibration, equitable = fit_equity(held_out)
    held_out = held_out.assign(plain=held_out["estimate"], equitable=equitable)
    if equity:
        held_out = held_out.assign(
            estimate=equitable,
            low=np.fmin(held_out["low"], equitable),
            high=np.fmax(held_out["high"], equitable),
        )
        errors = (held_out["estimate"] - held_out["price"]).abs() * held_out["to_last_sale"]
        final.equity, final.typical_error = calibration, float(errors.mean())
    held_out.attrs["notices"] = final.notices
    return Calibrated(final, made.last_fold, held_out)


def _shrinkage(saved: Saved, sales: pd.DataFrame, held_out: pd.DataFrame) -> float:
    unseen = pd.Series(np.log(held_out["price"] / held_out["estimate"]))
    # A whole fold's miss is a failed forecast of the market, which says nothing of one house.
    unseen -= unseen.groupby(held_out["fold"]).transform("median")
    rows = evenly(len(held_out), SAMPLE)
    estimates = Model(saved).estimate(sales.take(held_out["sale"].to_numpy()[rows]), False)
    seen = np.log(held_out["price"].to_numpy()[rows] / estimates)
    sizes = [np.median(np.abs(residuals)) for residuals in (unseen.to_numpy()[rows], seen)]
    return float(np.clip(sizes[0] / max(sizes[1], 1e-9), 1, MOST_SHRINKAGE))
