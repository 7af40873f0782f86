"""A paired bootstrap over held-out houses: intervals, ties and the winner's unbiased error.

Everything here is conditional on the fitted models: it resamples the houses that were priced,
and fits nothing again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from housesweep.arrays import Floats, Positions

CONFIDENCE = 0.95
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
RESAMPLES = 2000
# Sums over random pools of independent blocks are independent too, and far cheaper to resample.
MAX_BLOCKS = 2000
# Comparing every pair is quadratic, and needs more blocks than contenders to be trusted.
# Otherwise Bonferroni's bound is the bar.
MAX_CONTENDERS = 250
MIN_BLOCKS_TO_CAP = 200
ROUNDING = 1e-9


def pooled_blocks(blocks: Positions, seed: int) -> Positions:
    """Number the blocks from 0, merging them at random if there are very many."""
    found, numbers = np.unique(blocks, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(found))[numbers] % MAX_BLOCKS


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

    def _widened(self, bar: float) -> float:
        """With few blocks the spread is itself uncertain: Student's t for a normal deviate."""
        freedom = max(len(self._houses) - 1, 1)
        return float(-stdtrit(freedom, ndtr(-bar)) * np.sqrt(1 + 1 / freedom))

    def means(self, totals: Floats) -> Floats:
        return np.asarray(totals.sum(axis=1) / self._houses.sum())

    def _resampled(self, totals: Floats, draws: Floats) -> Floats:
        return np.asarray(totals @ draws.T / (draws @ self._houses))

    def _noise(self, totals: Floats) -> Floats:
        return self._resampled(totals, self._draws) - self.means(totals)[:, None]

    def intervals(self, totals: Floats) -> tuple[Floats, Floats]:
        widening = self._widened(ndtri(TAILS[1])) / ndtri(TAILS[1])
        low, high = self.means(totals) + widening * np.quantile(self._noise(totals), TAILS, 1)
        return np.maximum(low, 0), high

    def tied_with_best(self, totals: Floats) -> NDArray[np.bool_]:
        """False for a model that is worse than another by more than chance allows.

        The best was picked from the data, so the bar is the largest standardised difference
        between any two contenders. It is lowered step by step as clear losers drop out
        (Romano and Wolf's step-down), which keeps the chance of any false alarm at 5%.
        """
        means, noise = self.means(totals), self._noise(totals)
        best = means.argmin()
        floor = ROUNDING * means[best] + np.finfo(float).tiny
        lead = self._standardised(totals - totals[best], floor)
        tied = np.ones(len(means), bool)
        while (count := tied.sum()) > 1:
            if count > min(MAX_CONTENDERS, len(self._houses)):
                bar = -ndtri((1 - CONFIDENCE) / (count * (count - 1)))
            else:
                bar = self._largest_chance_difference(noise[tied], floor)
                # Against any contender, so that two models which both tie are never apart.
                lead[tied] = np.maximum(lead[tied], _largest_lead(means[tied], noise[tied], floor))
            losers = tied & (lead > self._widened(bar) + ROUNDING)
            if not losers.any():
                break
            tied &= ~losers
        return tied

    def _standardised(self, excess: Floats, floor: float) -> Floats:
        versions = [excess]
        if len(self._houses) >= MIN_BLOCKS_TO_CAP:
            # One wild price makes a model's excess so uncertain that it would tie with anything.
            # Capping its worst blocks can only flatter it, so losing even then is a fair loss.
            versions.append(np.minimum(excess, np.maximum(-excess.min(axis=1, keepdims=True), 0)))
        leads = [self.means(one) / (self._noise(one).std(axis=1) + floor) for one in versions]
        return np.asarray(np.max(leads, axis=0))

    def _largest_chance_difference(self, noise: Floats, floor: float) -> float:
        largest = np.zeros(RESAMPLES)
        for model in range(len(noise) - 1):
            differences = noise[model + 1 :] - noise[model]
            standardised = np.abs(differences) / (differences.std(axis=1, keepdims=True) + floor)
            np.maximum(largest, standardised.max(axis=0), out=largest)
        return float(np.quantile(largest, CONFIDENCE))

    def winner_error(self, totals: Floats, scored: Floats | None = None) -> Estimate:
        """Pick the winner on each resample and score it on the houses left out of it.

        This is bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis, 2018). It is
        picked by `totals`, and scored by them too unless `scored` has another metric's.
        """
        scored, best = totals if scored is None else scored, self.means(totals).argmin()
        observed = float(self.means(scored)[best])
        left_out = (self._draws == 0).astype(float)
        usable = left_out.any(axis=1)
        winners = self._resampled(totals, self._draws[usable]).argmin(axis=0)
        if len(np.unique(winners)) <= 1:
            # The choice never varied, so it has no bias, and the ordinary interval is tighter.
            low, high = self.intervals(scored[[best]])
            return Estimate(observed, float(low[0]), float(high[0]))
        left_out = left_out[usable]
        errors = (scored[winners] * left_out).sum(axis=1) / (left_out @ self._houses)
        # Resampling noise must not make the corrected error look better than the observed one.
        return Estimate(
            max(float(errors.mean()), observed), *map(float, np.quantile(errors, TAILS))
        )


def _largest_lead(means: Floats, noise: Floats, floor: float) -> Floats:
    """For each model, the most standard errors by which another is ahead of it."""
    spreads = np.array([(noise - own).std(axis=1) for own in noise]) + floor
    return np.asarray(((means[:, None] - means) / spreads).max(axis=1))
