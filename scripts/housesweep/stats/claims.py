"""Verdicts on published claims, computed from held-out prices."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from housesweep.arrays import Floats, Integers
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
        folds = {name: np.array(values) for name, values in self.row.in_study.measures.items()}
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
    # For an ordering with a published margin: the margins of single hold-outs, and their verdict.
    margin_low: float = np.nan
    margin_high: float = np.nan
    margin_verdict: str = ""


class Judge:
    def __init__(
        self,
        rows: list[Row],
        estimates: Callable[[Row], Floats],
        prices: Floats,
        holdout_share: float,
        seed: int,
    ) -> None:
        """A row's `estimates` have a line for each repeat, in the order of `prices`."""
        self._rows, self._estimates, self._prices, self._seed = rows, estimates, prices, seed
        generator, houses = np.random.default_rng(seed), len(prices)
        shuffled = generator.permuted(np.tile(np.arange(houses), (DRAWS, 1)), axis=1)
        self._holdouts = shuffled[:, : round(houses * holdout_share)]
        self._resamples = generator.integers(houses, size=(DRAWS, houses))
        self._resampled_scores: dict[tuple[str, str, str], Floats] = {}

    def judge(self, claim: Claim) -> Judgement:
        first = self.select([claim.of] if claim.of else claim.lower)
        others = self.select([claim.equals] if claim.equals else claim.than)
        rivals = [other for other in others if other not in first]
        if not first or not (rivals or (claim.of and not claim.equals)):
            return Judgement("its study is not in the config", np.nan, np.nan, np.nan, NOT_MEASURED)
        if claim.equals:
            return self._equality(first[0], rivals[0])
        return self._figure(first[0], claim) if claim.of else self._ordering(first, rivals, claim)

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
        if measured.metric in METRICS:
            value, splits = self._pooled(measured), self._single_holdouts(measured)
        else:
            value = float(measured.by_fold.mean())
            splits = self._from_folds(measured.by_fold, of_mean=False)
        return Judgement(measured.metric, value, *_against_splits(claim, splits))

    def _ordering(self, lower: list[Measured], than: list[Measured], claim: Claim) -> Judgement:
        """Every pair must hold. The pair that is shown is the one least in the claim's favour."""
        pairs = list(itertools.product(lower, than))
        severity = [NOT_REPRODUCED, WITHIN_NOISE, REPRODUCED]
        sign, claimed, rival = min(
            ((self._sign(*pair, len(pairs)), *pair) for pair in pairs),
            key=lambda judged: (severity.index(judged[0].verdict), judged[0].measured),
        )
        if claim.published is None or not {claimed.metric, rival.metric} <= set(METRICS):
            return sign
        margins = self._single_holdouts(rival) - self._single_holdouts(claimed)
        low, high, margin = _against_splits(claim, margins)
        # Noise cannot excuse a margin that hardly any split shows.
        unfounded = sign.verdict == WITHIN_NOISE and claim.published > high
        verdict = NOT_REPRODUCED if unfounded else sign.verdict
        return replace(
            sign, verdict=verdict, margin_low=low, margin_high=high, margin_verdict=margin
        )

    def _sign(self, claimed: Measured, rival: Measured, pairs: int) -> Judgement:
        """Any one pair can refute the claim, so the pairs share the chance of a false refutation.

        All must hold to confirm it, which needs no such sharing: an intersection-union test.
        """
        lead, draws = self._difference(rival, claimed)
        if tied := self._tied_in_study(claimed, rival):
            pairs = max(pairs, math.comb(tied, 2))
        tail = (1 - CONFIDENCE) / 2
        ends = [tail / pairs if tied else tail, 1 - tail / pairs]
        # The last binary digits must not decide between two models that are the same.
        low, high = np.quantile(draws, ends).round(DECIMALS)
        apart = REPRODUCED if low > 0 else NOT_REPRODUCED if high < 0 else WITHIN_NOISE
        verdict = WITHIN_NOISE if tied else apart
        return Judgement(_gap_name(rival, claimed), round(lead, DECIMALS), low, high, verdict)

    def _tied_in_study(self, *pair: Measured) -> int:
        """If their own study ties the two, the number of its rows. No claim overrules a study."""
        study = pair[0].row.study
        if all(
            m.row.study == study and m.row.tied_in_study and m.metric == m.row.metric for m in pair
        ):
            return sum(row.study == study for row in self._rows)
        return 0

    def _equality(self, first: Measured, second: Measured) -> Judgement:
        difference, draws = self._difference(first, second)
        tied = self._tied_in_study(first, second)
        tail = (1 - CONFIDENCE) / 2 / max(1, math.comb(tied, 2))
        low, high = np.quantile(draws, [tail, 1 - tail])
        verdict = WITHIN_NOISE if tied or low <= 0 <= high else NOT_REPRODUCED
        return Judgement(
            _gap_name(first, second), difference, low, high, verdict if difference else REPRODUCED
        )

    def _difference(self, first: Measured, second: Measured) -> tuple[float, Floats]:
        """Paired over houses; over folds for training scores and times, which have no houses."""
        if first.metric in METRICS and second.metric in METRICS:
            difference = self._pooled(first) - self._pooled(second)
            return difference, self._resampled(first) - self._resampled(second)
        by_fold = first.by_fold - second.by_fold
        return float(by_fold.mean()), self._from_folds(by_fold, of_mean=True)

    def _pooled(self, measured: Measured) -> float:
        return float(self._score(measured, np.arange(len(self._prices))[None])[0])

    def _resampled(self, measured: Measured) -> Floats:
        row = measured.row
        key = " ".join([row.fit, *row.further_fits]), row.column, measured.metric
        if key not in self._resampled_scores:
            # In batches that fit the processor's cache.
            batches = [self._score(measured, part) for part in np.array_split(self._resamples, 200)]
            self._resampled_scores[key] = np.concatenate(batches)
        return self._resampled_scores[key]

    def _score(self, measured: Measured, draws: Integers) -> Floats:
        """Each drawn house counts with its price from every repeat."""
        estimates = self._estimates(measured.row)
        prices = np.tile(self._prices[draws], len(estimates))
        return METRICS[measured.metric](prices, np.hstack([one[draws] for one in estimates]))

    def _single_holdouts(self, measured: Measured) -> Floats:
        """Each takes one repeat, as a paper would."""
        estimates = self._estimates(measured.row)
        repeat = np.arange(DRAWS)[:, None] % len(estimates)
        return METRICS[measured.metric](
            self._prices[self._holdouts], estimates[repeat, self._holdouts]
        )

    def _from_folds(self, values: Floats, of_mean: bool) -> Floats:
        """Student's t for the mean of the folds, or for one more fold."""
        count = len(values)
        spread = values.std(ddof=1) * np.sqrt(1 / count + (not of_mean))
        draws = np.random.default_rng(self._seed).standard_t(count - 1, DRAWS)
        return np.asarray(values.mean() + spread * draws)


def _against_splits(claim: Claim, splits: Floats) -> tuple[float, float, str]:
    """The interval of single splits, and where the published figure lies in it."""
    published, slack = claim.published or 0, claim.rounded_to / 2
    (low, high), (lower, upper) = np.quantile(splits, [TAILS, MIDDLE_HALF])
    verdict = WITHIN_NOISE if low - slack <= published <= high + slack else NOT_REPRODUCED
    return low, high, REPRODUCED if lower - slack <= published <= upper + slack else verdict


def _gap_name(first: Measured, second: Measured) -> str:
    if first.row == second.row:
        return f"{first.metric} minus {second.metric}"
    return f"{first.metric} of {first.label}, minus that of {second.label}"
