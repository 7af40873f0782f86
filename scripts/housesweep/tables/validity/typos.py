"""Prices typed with extra zeros, told apart from houses that really are dear."""

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, Integers, Mask, evenly
from housesweep.tables.inference.relations import rounding_step

# A price is a slip when it is this many times what the house's own columns suggest. The bar rises
# from the first figure to the second as those columns explain less.
LEAST_RATIO, MOST_RATIO = 7.0, 50.0
ABSURD_RATIO = 200.0  # Such as 99999999 for "unknown", whatever its last digits.
DEVIATIONS = 7.0
FITTED_ROWS = 20_000
MOST_COLUMNS = 60
PENALTY = 3.0


def extra_zeros(features: pd.DataFrame, prices: Floats) -> tuple[Mask, Floats]:
    """Which prices are slips, and a rough price for each sale that was examined."""
    logs = np.log(prices)
    slips = np.zeros(len(prices), dtype=bool)
    rough = np.full(len(prices), np.nan)
    suspect = logs > np.median(logs) + np.log(LEAST_RATIO / 2)
    if not suspect.any():
        return slips, rough
    fitted = np.zeros(len(prices), dtype=bool)
    fitted[evenly(len(prices), FITTED_ROWS)] = True
    rows = np.flatnonzero(fitted | suspect)
    design = _design(features, logs, rows)
    logs, fitted = logs[rows], fitted[rows]

    # Refit with less weight on the worst misses, so that a slip cannot explain itself.
    centre = np.median(logs)
    misses = logs - centre
    for _ in range(4):
        deviation = max(1.4826 * float(np.median(np.abs(misses[fitted]))), 0.01)
        weights = fitted / np.maximum(np.abs(misses) / (3 * deviation), 1) ** 2
        weighted = design.T * weights
        penalised = weighted @ design + PENALTY * np.eye(design.shape[1])
        misses = logs - centre - design @ np.linalg.solve(penalised, weighted @ (logs - centre))
    bar = np.clip(DEVIATIONS * deviation, np.log(LEAST_RATIO), np.log(MOST_RATIO))
    # A slip also ends in the zeros that were added.
    zeros = np.clip(np.round(misses / np.log(10)), 1, 2)
    shortened = prices[rows] / 10**zeros / min(rounding_step(prices) or 1e-6, 1)
    ends_in_zeros = np.abs(shortened - shortened.round()) < 1e-3
    slips[rows] = suspect[rows] & (misses > np.where(ends_in_zeros, bar, np.log(ABSURD_RATIO)))
    rough[rows] = np.exp(logs - misses)
    return slips, rough


def _design(features: pd.DataFrame, logs: Floats, rows: Integers) -> Floats:
    tamed = logs - np.median(logs)
    tamed = np.clip(tamed, -np.log(MOST_RATIO), np.log(MOST_RATIO))
    terms = []
    for _, values in features.items():
        if values.dtype.kind in "fM":
            chosen = values.iloc[rows]
            if values.dtype.kind == "M":
                chosen = (chosen - chosen.min()).dt.days
            numbers = chosen.to_numpy(dtype=float, na_value=np.nan)
            # A size of 0 means unknown as often as none.
            known = ~np.isnan(numbers) & (numbers != 0)
            terms.append(known - known.mean())
            if known.any():
                scaled = np.arcsinh(numbers) - np.arcsinh(numbers[known]).mean()
                spread = scaled[known].std() or 1
                terms.append(np.where(known, np.clip(scaled / spread, -8, 8), 0))
        else:
            # The mean price of the category's other sales.
            codes = pd.factorize(values, use_na_sentinel=False)[0]
            totals, counts = np.bincount(codes, tamed), np.bincount(codes)
            terms.append((totals[codes[rows]] - tamed[rows]) / counts[codes[rows]])
    target = tamed[rows] - tamed[rows].mean()
    terms.sort(key=lambda term: -abs(term @ target) / (np.linalg.norm(term) + 1e-9))
    return np.column_stack([np.ones(len(rows)), *terms[:MOST_COLUMNS]])
