"""A rough price for each row from its own columns, to judge the price that was recorded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask, as_numbers, evenly
from housesweep.tables.grouping import distinct, group, median, total

FITTED_ROWS = 20_000
MOST_TERMS = 60
PENALTY = 3.0
LEAST_DEVIATION = 0.05
WINSORISED = np.log(50)
# Of the squares into which the map is cut, coarse and then fine, and of periods of time.
SALES_PER_CELL = (150, 15)
FAR = np.log(4)

Term = Callable[[Integers], Floats]


@dataclass(frozen=True)
class Rough:
    """Logs of prices, with an entry for each row. `deviation` is that of an ordinary residual."""

    logs: Floats
    residuals: Floats
    deviation: float
    # The residuals, after allowing for kinds that all sell far from the rest, as parking does.
    unexplained: Floats
    # Whether enough similar houses were sold to trust the rough price within a few times.
    ordinary: Mask

    def comparison(self, row: int) -> str:
        ratio = float(np.exp(self.residuals[row]))
        if ratio >= 1:
            return f"{ratio:,.1f} times what similar houses sell for"
        share = "under 1%" if ratio < 0.01 else f"{ratio:.0%}"
        return f"{share} of what similar houses sell for"


def rough_prices(
    features: pd.DataFrame,
    places: Sequence[tuple[str, ...]],
    logs: Floats,
    trusted: Mask,
    used: Mask,
) -> Rough:
    """Learn from the `trusted` rows. `places` names the columns that make a map or a calendar."""
    levels = [group(values) for _, values in features.items() if values.dtype.kind not in "fM"]
    numbers = {str(n): as_numbers(v) for n, v in features.items() if v.dtype.kind in "fM"}
    centre = np.median(logs[trusted])
    target = np.where(trusted, logs - centre, 0)
    estimates = centre + _regression(numbers, levels, target, trusted)
    cells = [_cells([numbers[name] for name in axes], trusted) for axes in places]
    for codes in (*levels, *(scale for scales in cells for scale in scales)):
        limit = 3 * _deviation((logs - estimates)[trusted])
        estimates += _mean_of_others(codes, np.clip(logs - estimates, -limit, limit), trusted, 3)
    residuals = logs - estimates

    unexplained = _within_kinds(residuals, logs, levels, used)
    ordinary = estimates <= np.quantile(estimates[trusted], 0.98)
    for codes in levels:
        alone = total(codes, trusted) - trusted == 0
        if alone[trusted].mean() < 0.02:
            ordinary &= ~alone
    if (size := _size(numbers, target, trusted)) is not None:
        smallest = np.quantile(size[trusted & (size > 0) & (residuals > -FAR)], 0.01)
        tiny = (size > 0) & (size < smallest / 2) & (unexplained < 0)
        unexplained = np.where(tiny, 0, unexplained)
        unsized = _within_kinds(residuals, logs, [group(size > 0)], used)
        unexplained = np.where(np.abs(unsized) < np.abs(unexplained), unsized, unexplained)
        if np.mean(size[trusted] > 0) > 0.6:
            ordinary &= size > 0
    return Rough(estimates, residuals, _deviation(residuals[trusted]), unexplained, ordinary)


def _deviation(residuals: Floats) -> float:
    return max(1.4826 * float(np.median(np.abs(residuals))), LEAST_DEVIATION)


def _mean_of_others(codes: Integers, values: Floats, trusted: Mask, shrinkage: float) -> Floats:
    own = np.where(trusted, values, 0)
    return (total(codes, own) - own) / (total(codes, trusted) - trusted + shrinkage)


def _regression(
    numbers: dict[str, Floats], levels: list[Integers], target: Floats, trusted: Mask
) -> Floats:
    rows = np.flatnonzero(trusted)
    rows = rows[evenly(len(rows), FITTED_ROWS)]
    winsorised = np.clip(target, -WINSORISED, WINSORISED)
    terms: list[Term] = [t for values in numbers.values() for t in _number_terms(values, rows)]
    terms += [_mean_of_others(codes, winsorised, trusted, 1).__getitem__ for codes in levels]
    wanted = winsorised[rows] - winsorised[rows].mean()
    terms.sort(key=lambda term: -abs(term(rows) @ wanted) / (np.linalg.norm(term(rows)) + 1e-9))
    terms = [lambda chosen: np.ones(len(chosen)), *terms[:MOST_TERMS]]
    design = np.column_stack([term(rows) for term in terms])

    # Refit with less weight on the largest residuals, so that a wrong price cannot explain itself.
    residuals = target[rows]
    for _ in range(4):
        weighted = design.T / np.maximum(np.abs(residuals) / (3 * _deviation(residuals)), 1) ** 2
        penalised = weighted @ design + PENALTY * np.eye(len(terms))
        coefficients = np.linalg.solve(penalised, weighted @ target[rows])
        residuals = target[rows] - design @ coefficients
    every, estimates = np.arange(len(target)), np.zeros(len(target))
    for coefficient, term in zip(coefficients, terms, strict=True):
        estimates += coefficient * term(every)
    return estimates


def _number_terms(values: Floats, fitted: Integers) -> Iterator[Term]:
    # A size of 0 means unknown as often as none.
    known = ~np.isnan(values) & (values != 0)
    share = known[fitted].mean()
    if 0 < share < 1:
        yield lambda rows: known[rows] - share
    if share > 0:
        seen = np.arcsinh(values[fitted][known[fitted]])
        mean, spread = seen.mean(), seen.std()
        if spread > 1e-9:
            yield lambda rows: np.where(
                known[rows], np.clip((np.arcsinh(values[rows]) - mean) / spread, -8, 8), 0
            )


def _cells(axes: list[Floats], trusted: Mask) -> Iterator[Integers]:
    for sales in SALES_PER_CELL[: len(axes)]:
        cuts = np.linspace(0, 1, int((trusted.sum() / sales) ** (1 / len(axes))) + 2)[1:-1]
        known = [axis[trusted & ~np.isnan(axis)] for axis in axes]
        if all(map(len, known)):
            edges = [np.quantile(values, cuts) for values in known]
            yield group(*map(np.searchsorted, edges, axes))


def _size(numbers: dict[str, Floats], target: Floats, trusted: Mask) -> Floats | None:
    """The measure that best follows the price, which is nearly always the floor area."""
    rows = np.flatnonzero(trusted)
    rows = rows[evenly(len(rows), FITTED_ROWS)]
    best, size = 0.3, None
    for values in numbers.values():
        known = rows[values[rows] > 0]
        if (
            len(known) > len(rows) / 3
            and len(np.unique(values[known])) > 15
            and np.ptp(target[known])
        ):
            follows = np.corrcoef(np.log(values[known]), target[known])[0, 1]
            if follows > best:
                best, size = follows, values
    return size


def _within_kinds(residuals: Floats, logs: Floats, kinds: list[Integers], used: Mask) -> Floats:
    """A kind counts if most of its sales are far off one way, at prices that were bargained."""
    unexplained = residuals.copy()
    digits = np.exp(np.nan_to_num(logs) % np.log(10)).round(6)
    bargained = used & ~np.isin(digits, (1, 5, 10))
    for side in (-1, 1):
        far = used & (side * residuals > FAR)
        for codes in kinds if far.any() else ():
            members = far & (total(codes, far) > 0.6 * total(codes, used))
            if members.any():
                members &= distinct(codes, logs, members & bargained) >= 3
                within = residuals - median(codes, residuals, members)
                closer = members & (np.abs(within) < np.abs(unexplained))
                unexplained[closer] = within[closer]
    return unexplained
