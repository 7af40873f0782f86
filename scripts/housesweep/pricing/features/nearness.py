"""What makes two houses near each other for kriging, and where its tuning starts."""

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.hedonic import Effects
from housesweep.pricing.features.inputs import Encoder, Inputs
from housesweep.pricing.features.market import YEAR
from housesweep.pricing.features.neighbourhood import Line
from housesweep.pricing.numerics import as_matrix, deviation

# A line's scale in the search, its number of neighbours, and its first rate of decay.
PARCEL_LINE, STREET_LINE = (2.0, 14, 0.3), (0.1, 8, 0.2)
NOWHERE = -1e6
SEARCHED = 10


def covariates_of(encoder: Encoder, inputs: Inputs, effects: Effects, leading: Array) -> Array:
    """Place, worth and date, by which neighbours are found; then the leading columns."""
    worth = effects.numbers.sum(axis=1)
    covariates = [inputs.points, worth if encoder.map else worth + effects.categories.sum(axis=1)]
    if encoder.date:
        covariates.append(np.minimum(inputs.days - encoder.last_day, YEAR) / YEAR)
    first = inputs.numbers.shape[1]
    for at in leading:
        covariates.append(
            inputs.numbers[:, at] if at < first else effects.categories[:, at - first]
        )
    return np.ascontiguousarray(as_matrix(covariates))


def on_line(positions: Array, own: bool) -> Array:
    """A house with no position is far from every sale, and so is each such sale from the others."""
    unknown = np.isnan(positions)
    return np.where(unknown, NOWHERE * (1 + own * np.cumsum(unknown)), positions)


def first_line(encoder: Encoder, positions: Array, settings: tuple[float, int, float]) -> Line:
    scale, neighbours, rate = settings
    search = np.array([scale, 2, *[0.1] * bool(encoder.date)])
    return Line(positions=positions, search=search, neighbours=neighbours, tuned=np.log([rate, 1]))


def first_scales(
    encoder: Encoder, covariates: Array, sizes: Array, lines: int
) -> tuple[Array, Array]:
    """The scales of the search for neighbours, and those from which each kernel starts."""
    likeness = (sizes + 1e-4) / deviation(covariates[:, covariates.shape[1] - len(sizes) :])

    def scales(place: float, worth: float, date: float, columns: float) -> list[float]:
        places, dates = [place] * 2 * bool(encoder.map), [date] * bool(encoder.date)
        return [*places, worth, *dates, *likeness * columns]

    if encoder.map is None:
        kernels = [scales(0, 1, 0.1, 2), scales(0, 1, 0.1, 12)] + [scales(0, 0.5, 0.1, 1)] * lines
        return np.array(scales(0, 1, 0.03, 1)[:SEARCHED]), np.array(kernels)
    district, alike = scales(0.5, 0.5, 0.05, 0.5), scales(0.2, 2, 0.2, 4)
    building = scales(10, 1, 0.1, 1)
    return np.trim_zeros(np.array(scales(1, 2, 0.2, 0))), np.array([district, alike, building])
