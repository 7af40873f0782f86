"""What a saved model learns last, from its held-out sales, for its values to be defended."""

import numpy as np

from housesweep.pricing.assembly import Calibrated
from housesweep.pricing.prior import RollTerms
from housesweep.roll.equity import fit_equity


def finish(made: Calibrated, equity: bool = False, roll: RollTerms | None = None) -> Calibrated:
    """Held-out sales gain `plain` and `equitable` estimates; `estimate` is the one in use."""
    final, held_out = made.final.model_copy(update={"roll": roll}), made.held_out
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
