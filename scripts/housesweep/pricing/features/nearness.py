"""What makes two houses near each other for kriging, and where its tuning starts."""

import numpy as np

from housesweep.arrays import Array
from housesweep.pricing.features.hedonic import Effects
from housesweep.pricing.features.inputs import Encoder, Inputs
from housesweep.pricing.features.kriging import Kriging, Work
from housesweep.pricing.features.market import YEAR
from housesweep.pricing.features.neighbourhood import Line, Sites
from housesweep.pricing.numerics import as_matrix, deviation

# A line's scale in the search, its number of neighbours, and its first rate of decay.
PARCEL_LINE, STREET_LINE = (2.0, 14, 0.3), (0.1, 8, 0.2)
NOWHERE = -1e6
SEARCHED = 10
NEIGHBOURS, LOOKALIKES, NEIGHBOURS_WITHOUT_MAP = 20, 28, 32
# Among more sales than this the nearest are alike enough, and for a quick fit among a sixth.
LOOKALIKES_UP_TO = 300_000
STEPS = 64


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


def fit_krigings(
    encoder: Encoder,
    sales: Sites,
    kinds: list[tuple[float, int, float]],
    residuals: Array,
    sizes: Array,
    seed: int,
    quick: bool,
) -> tuple[Kriging, Kriging | None]:
    """From the neighbours and, on a map, also from the most alike sales further off."""

    def work(neighbours: int) -> Work:
        return Work(neighbours * 3 // 4, STEPS // 2) if quick else Work(neighbours, STEPS)

    lines = [_first_line(encoder, *line) for line in zip(sales.positions, kinds, strict=True)]
    start = *_first_scales(encoder, sales.covariates, sizes, len(lines)), lines
    if encoder.map is None:
        # The first search is itself by likeness, at scales that are only a guess.
        guessed = Kriging.fit(sales, residuals, *start, work(NEIGHBOURS), seed)
        return guessed.lookalikes(sales, residuals, work(NEIGHBOURS_WITHOUT_MAP), seed), None
    near = Kriging.fit(sales, residuals, *start, work(NEIGHBOURS), seed)
    if len(residuals) > LOOKALIKES_UP_TO / (6 if quick else 1):
        return near, None
    return near, near.lookalikes(sales, residuals, work(LOOKALIKES), seed)


def _first_line(encoder: Encoder, positions: Array, settings: tuple[float, int, float]) -> Line:
    scale, neighbours, rate = settings
    search = np.array([scale, 2, *[0.1] * bool(encoder.date)])
    return Line(positions=positions, search=search, neighbours=neighbours, tuned=np.log([rate, 1]))


def _first_scales(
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
