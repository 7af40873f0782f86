"""Fitting a member on one split's variant."""

from pathlib import Path

import numpy as np

from housesweep.arrays import Array, evenly
from housesweep.learning.fit_file import FitFile, FoldFit
from housesweep.learning.fitting import price_limits, to_prices, training_scores
from housesweep.learning.learners.plain import clock
from housesweep.pricing.features.preparer import Features
from housesweep.pricing.members import MEMBERS, AnyMember, Member
from housesweep.pricing.state import State
from housesweep.pricing.variant import HELD_OUT, TRAINING, read_variant

SCORED_TRAINING_SALES = 3000


class Trained(State):
    last_fold: Member
    final: Member


def fit_member(name: str, variant: Path, seed: int) -> AnyMember:
    features, _, prices = read_variant(variant, TRAINING)
    return _fit(name, features, prices, seed)


def _fit(name: str, features: Features, prices: Array, seed: int) -> AnyMember:
    return MEMBERS[name].fit(features, np.log(prices) - features.market, seed)


def score_member(name: str, variant: Path, seed: int) -> tuple[AnyMember, FoldFit]:
    """The member as fitted on a fold, with its prices for the held-out sales."""
    training, _, known = read_variant(variant, TRAINING)
    held_out, sales, _ = read_variant(variant, HELD_OUT)
    limits, scored = price_limits(known), evenly(len(known), SCORED_TRAINING_SALES)

    def price(features: Features) -> Array:
        return to_prices(member.predict(features) + features.market, True, limits)

    start = clock()
    member = _fit(name, training, known, seed)
    fitted = clock()
    prices = price(held_out)
    measures = {
        "fit_seconds": fitted - start,
        "predict_seconds": clock() - fitted,
        "clipped": int(np.isin(prices, limits).sum()),
        **training_scores(known[scored], price(training.take(scored))),
    }
    return member, FoldFit(sales, {"price": prices}, {"price": measures})


def read_member_fits(files: dict[str, list[str]]) -> dict[str, FitFile]:
    return {name: FitFile.read(Path(fit)) for name, (fit, _) in files.items()}
