"""What the pricing recipe hands to the members."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import pandas as pd

from housesweep.arrays import Array
from housesweep.pricing.features.neighbourhood import Neighbours

WEIGHED = ("neighbours", "lookalikes")


@dataclass
class Features:
    """What members read. Their target is the log price less `market`."""

    house: Array
    """The house itself: its numbers, categories, place and date."""
    effects: Array
    """What each column adds in the hedonic model."""
    around: Array
    """What the prices of other sales nearby, or of the same street, say."""
    difficulty: Array
    """Signs of how wide the house's range should be."""
    market: Array
    """The index, the local trends and what the parcel's own last sale adds."""
    hedonic: Array
    kriged: Array
    """The hedonic estimate, corrected by the neighbours' residuals."""
    guess_variance: Array
    """How much the values that had to be guessed could move the log price."""
    months_ahead: Array
    neighbours: Neighbours
    lookalikes: Neighbours | None = None

    @property
    def comparables(self) -> Neighbours:
        return self.neighbours.averaged(self.lookalikes)

    def to_frame(self) -> pd.DataFrame:
        """A column for each vector, and `name.0`, `name.1` and so on for each matrix."""
        blocks, columns = dict(vars(self)), {}
        for name in WEIGHED:
            if sales := blocks.pop(name):
                blocks |= {name: sales.rows, f"{name}_weights": sales.weights}
        for name, block in blocks.items():
            if block.ndim == 1:
                columns[name] = block
            else:
                columns |= {f"{name}.{at}": column for at, column in enumerate(block.T)}
        return pd.DataFrame(columns, copy=False)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        blocks: dict[str, Any] = {
            name: (frame[name] if name in frame else frame[list(columns)]).to_numpy()
            for name, columns in groupby(frame.columns, lambda column: column.partition(".")[0])
        }
        for name in blocks.keys() & WEIGHED:
            blocks[name] = Neighbours(blocks[name], blocks.pop(f"{name}_weights"))
        return cls(**blocks)
