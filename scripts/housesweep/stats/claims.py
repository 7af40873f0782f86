"""Verdicts on published claims, computed from held-out prices."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.claims import Claim, Quantity
from housesweep.config.studies import describe
from housesweep.errors import UserError, nearest_choice
from housesweep.stats.bootstrap import CONFIDENCE, TAILS
from housesweep.stats.findings import Row
from housesweep.stats.metrics import METRICS

REPRODUCED, WITHIN_NOISE, NOT_REPRODUCED = "reproduced", "within noise", "not reproduced"
NOT_MEASURED = "not measured"
DRAWS = 4000
DECIMALS = 9
MIDDLE_HALF = (0.25, 0.75)


@dataclass(frozen=True)
class Measured:
    row: Row
    metric: str

    @property
    def label(self) -> str:
        return f"{describe(self.row.model, self.row.params)} on {self.row.recipe}"

    @property
    def by_fold(self) -> Floats:
        folds = {name: np.array(values) for name, values in self.row.by_fold.items()}
        folds["overfit"] = folds["rmsle"] - folds["train_rmsle"]
        folds["train_mse_log"] = folds["train_rmsle"] ** 2
        if self.metric not in folds:
            hint = nearest_choice(self.metric, [*METRICS, *folds])
            raise UserError(f"a claim uses the unknown metric '{self.metric}'. {hint}")
        return folds[self.metric]


@dataclass(frozen=True)
class Judgement:
    measure: str
    measured: float
    low: float
    high: float
    verdict: str


class Judge:
    def __init__(
        self,
        rows: list[Row],
        estimates: Callable[[Row], Floats],
        held_out: pd.DataFrame,
        holdout_share: float,
        seed: int,
    ) -> None:
        self._rows, self._estimates, self._seed = rows, estimates, seed
        self._prices = held_out["price"].to_numpy()
        generator = np.random.default_rng(seed)
        # With repeats, a house has a price from each; a draw takes one repeat, as a paper would.
        by_house = np.array(list(held_out.groupby("sale").indices.values()))
        houses, repeats = by_house.shape
        repeat = generator.integers(repeats, size=(DRAWS, 1))
        shuffled = generator.permuted(np.tile(np.arange(houses), (DRAWS, 1)), axis=1)
        self._holdouts = by_house[shuffled[:, : round(houses * holdout_share)], repeat]
        self._resamples = by_house[generator.integers(houses, size=(DRAWS, houses))].reshape(
            DRAWS, -1
        )
        self._resampled_scores: dict[tuple[str, str, str], Floats] = {}

    def judge(self, claim: Claim) -> Judgement:
        first = self.select([claim.of] if claim.of else claim.lower)
        others = self.select([claim.equals] if claim.equals else claim.than)
        rivals = [other for other in others if other not in first]
        if not first or not (rivals or (claim.of and not claim.equals)):
            return Judgement("its study is not in the config", np.nan, np.nan, np.nan, NOT_MEASURED)
        if claim.equals:
            return self._equality(first[0], rivals[0])
        return self._figure(first[0], claim) if claim.of else self._ordering(first, rivals)

    def select(self, quantities: list[Quantity]) -> list[Measured]:
        """Nothing, unless every quantity has a cell."""
        found = [
            [r for r in self._rows if quantity.matches(r.study, r.recipe, r.model, r.params)]
            for quantity in quantities
        ]
        pairs = zip(quantities, found, strict=True)
        return [Measured(r, q.metric) for q, rows in pairs for r in rows] if all(found) else []

    def _figure(self, measured: Measured, claim: Claim) -> Judgement:
        """A paper reports one split, so its figure is set against the spread of single splits."""
        assert claim.published is not None
        if measured.metric in METRICS:
            value = measured.row.scores[measured.metric]
            splits = self._score(measured, self._holdouts)
        else:
            value = float(measured.by_fold.mean())
            splits = self._from_folds(measured.by_fold, of_mean=False)

        published = claim.published

        def lies_within(quantiles: tuple[float, float]) -> bool:
            low, high = np.quantile(splits, quantiles)
            return bool(low - claim.rounded_to / 2 <= published <= high + claim.rounded_to / 2)

        verdict = NOT_REPRODUCED
        if lies_within(TAILS):
            verdict = REPRODUCED if lies_within(MIDDLE_HALF) else WITHIN_NOISE
        low, high = np.quantile(splits, TAILS)
        return Judgement(measured.metric, value, low, high, verdict)

    def _ordering(self, lower: list[Measured], than: list[Measured]) -> Judgement:
        """Every pair must hold. The pair that is shown is the one least in the claim's favour."""
        pairs = list(itertools.product(lower, than))
        # Any one pair can refute the claim, so the pairs share the chance of a false alarm.
        tail = (1 - CONFIDENCE) / 2 / len(pairs)
        judgements = []
        for claimed, rival in pairs:
            lead, draws = self._difference(rival, claimed)
            # The last binary digits must not decide between two models that are the same.
            low, high = np.quantile(draws, [tail, 1 - tail]).round(DECIMALS)
            verdict = REPRODUCED if low > 0 else NOT_REPRODUCED if high < 0 else WITHIN_NOISE
            judgements.append(
                Judgement(_gap_name(rival, claimed), round(lead, DECIMALS), low, high, verdict)
            )
        severity = [NOT_REPRODUCED, WITHIN_NOISE, REPRODUCED]
        return min(judgements, key=lambda one: (severity.index(one.verdict), one.measured))

    def _equality(self, first: Measured, second: Measured) -> Judgement:
        difference, draws = self._difference(first, second)
        low, high = np.quantile(draws, TAILS)
        verdict = WITHIN_NOISE if low <= 0 <= high else NOT_REPRODUCED
        return Judgement(
            _gap_name(first, second), difference, low, high, verdict if difference else REPRODUCED
        )

    def _difference(self, first: Measured, second: Measured) -> tuple[float, Floats]:
        """Paired over houses; over folds for training scores and times, which have no houses."""
        if first.metric in METRICS and second.metric in METRICS:
            difference = first.row.scores[first.metric] - second.row.scores[second.metric]
            return difference, self._resampled(first) - self._resampled(second)
        by_fold = first.by_fold - second.by_fold
        return float(by_fold.mean()), self._from_folds(by_fold, of_mean=True)

    def _resampled(self, measured: Measured) -> Floats:
        key = measured.row.fit, measured.row.column, measured.metric
        if key not in self._resampled_scores:
            self._resampled_scores[key] = self._score(measured, self._resamples)
        return self._resampled_scores[key]

    def _score(self, measured: Measured, draws: np.ndarray) -> Floats:
        metric, estimates = METRICS[measured.metric], self._estimates(measured.row)
        # In batches that fit the processor's cache.
        batches = np.array_split(draws, 100)
        return np.concatenate([metric(self._prices[rows], estimates[rows]) for rows in batches])

    def _from_folds(self, values: Floats, of_mean: bool) -> Floats:
        """Student's t for the mean of the folds, or for one more fold."""
        count = len(values)
        spread = values.std(ddof=1) * np.sqrt(1 / count + (not of_mean))
        draws = np.random.default_rng(self._seed).standard_t(count - 1, DRAWS)
        return np.asarray(values.mean() + spread * draws)


def _gap_name(first: Measured, second: Measured) -> str:
    if first.row == second.row:
        return f"{first.metric} minus {second.metric}"
    return f"{first.metric} of {first.label}, minus that of {second.label}"
