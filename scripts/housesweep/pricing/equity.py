"""The calibration for vertical equity, as a saved model applies it. roll/equity.py learns it."""

from housesweep.arrays import Floats
from housesweep.pricing.state import State


class Equity(State):
    """Stretches log prices about a centre, which is at the price level of the last sale."""

    centre: float
    stretch: float

    def transform(self, logs: Floats, market_levels: Floats | float = 0) -> Floats:
        return logs + self.stretch * (logs - market_levels - self.centre)
