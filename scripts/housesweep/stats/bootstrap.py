"""A paired bootstrap over held-out houses: intervals, ties and the winner's unbiased error.

Everything here is conditional on the fitted models: it resamples the houses that were priced,
and fits nothing again.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from housesweep.learning.folds import Positions
from housesweep.learning.kinds import Floats

CONFIDENCE = 0.95
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
RESAMPLES = 2000
# Sums over random pools of independent blocks are independent too, and far cheaper to resample.
MAX_BLOCKS = 2000
# Comparing every pair is quadratic; above this many contenders, Bonferroni's bound stands alone.
MAX_CONTENDERS = 250
ROUNDING = 1e-9


def pooled_blocks(blocks: Positions, seed: int) -> Positions:
    """Number the blocks from 0, merging them at random if there are very many."""
    found, numbers = np.unique(blocks, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(found))[numbers] % MAX_BLOCKS


def error_totals(blocks: Positions, prices: Floats, estimates: Floats) -> Floats:
    return np.asarray(np.bincount(blocks, np.abs(estimates - prices)), np.float64)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


class Bootstrap:
    """Each method takes `totals`: a row for each model, with its summed error in each block."""

    def __init__(self, blocks: Positions, seed: int) -> None:
        self._houses = np.bincount(blocks).astype(float)
        generator, count = np.random.default_rng(seed), len(self._houses)
        self._draws = generator.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(
            float
        )
        # With few blocks the spread is itself uncertain: widen it as Student's t does the normal.
        freedom = max(count - 1, 1)
        self._widening = np.sqrt(count / generator.chisquare(freedom, RESAMPLES))

    def means(self, totals: Floats) -> Floats:
        return np.asarray(totals.sum(axis=1) / self._houses.sum())

    def _resampled(self, totals: Floats, draws: Floats) -> Floats:
        return np.asarray(totals @ draws.T / (draws @ self._houses))

    def _noise(self, totals: Floats) -> Floats:
        return self._resampled(totals, self._draws) - self.means(totals)[:, None]

    def intervals(self, totals: Floats) -> tuple[Floats, Floats]:
        low, high = self.means(totals) + np.quantile(self._noise(totals) * self._widening, TAILS, 1)
        return np.maximum(low, 0), high

    def tied_with_best(self, totals: Floats) -> NDArray[np.bool_]:
        """False for a model that is worse than the best by more than chance allows.

        The best was picked from the data, so the bar is the largest standardised difference
        between any two contenders. It is lowered step by step as clear losers drop out
        (Romano and Wolf's step-down), which keeps the chance of any false alarm at 5%.
        """
        means, noise = self.means(totals), self._noise(totals)
        best = means.argmin()
        floor = ROUNDING * means[best] + np.finfo(float).tiny
        lead = (means - means[best]) / ((noise - noise[best]).std(axis=1) + floor)
        tied = np.ones(len(means), bool)
        while (count := tied.sum()) > 1:
            if count > MAX_CONTENDERS:
                bar = self._bonferroni(count * (count - 1))
            else:
                bar = self._largest_chance_difference(noise[tied], floor)
            if not (tied & (lead > bar + ROUNDING)).any():
                break
            tied &= lead <= bar + ROUNDING
        return tied

    def _largest_chance_difference(self, noise: Floats, floor: float) -> float:
        largest = np.zeros(RESAMPLES)
        for model in range(len(noise) - 1):
            differences = noise[model + 1 :] - noise[model]
            standardised = np.abs(differences) / (differences.std(axis=1, keepdims=True) + floor)
            np.maximum(largest, standardised.max(axis=0), out=largest)
        return float(np.quantile(largest * self._widening, CONFIDENCE))

    def _bonferroni(self, comparisons: int) -> float:
        bar = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / comparisons)
        return bar * float(np.quantile(self._widening, CONFIDENCE))

    def winner_error(self, totals: Floats) -> Estimate:
        """Pick the winner on each resample and score it on the houses left out of it.

        This is bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis, 2018).
        """
        left_out = (self._draws == 0).astype(float)
        usable = left_out.any(axis=1)
        winners = self._resampled(totals, self._draws[usable]).argmin(axis=0)
        if len(np.unique(winners)) <= 1:
            # The choice never varied, so it has no bias, and the ordinary interval is tighter.
            best = totals[[self.means(totals).argmin()]]
            low, high = self.intervals(best)
            return Estimate(float(self.means(best)[0]), float(low[0]), float(high[0]))
        left_out = left_out[usable]
        errors = (totals[winners] * left_out).sum(axis=1) / (left_out @ self._houses)
        # Resampling noise must not make the corrected error look better than the observed one.
        corrected = max(errors.mean(), self.means(totals).min())
        return Estimate(float(corrected), *map(float, np.quantile(errors, TAILS)))
