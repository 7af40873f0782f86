"""The blend's pipeline. The rules run its stages as jobs; `fit_portfolio` runs them in turn."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from housesweep.arrays import Array, Floats, evenly
from housesweep.config.catalogue import MEMBERS, price_column
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import clock, fit_folds, price_limits
from housesweep.learning.folds import Fold, Folds
from housesweep.learning.variants import Variant
from housesweep.pricing.assembly import Assembly
from housesweep.pricing.blend import SHARED, blend_fits, member_logs
from housesweep.pricing.blend_pricer import Blend, blend_difficulty
from housesweep.pricing.features.features import Features
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.intervals import MOST_SALES, Appraisal
from housesweep.pricing.members import Member, StoredMember, member_class
from housesweep.pricing.numerics import by_size
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema

FULL_EFFORT_UP_TO = 3000
SECONDS_KEY = b"housesweep.seconds"


class Trained(State):
    """A fitted member, as a file of its own."""

    member: StoredMember


@dataclass
class MemberLearner:
    """A member as the fit loop drives it."""

    name: str
    seed: int
    effort: float = 1
    member: Member = field(init=False)

    columns: ClassVar[list[str]] = [price_column(None)]
    scored_training_rows: ClassVar[int] = 2000

    def transform(self, features: pd.DataFrame) -> Features:
        return Features.from_frame(features)

    def fit(self, features: Features, target: Floats) -> list[float]:
        start = clock()
        self.member = member_class(self.name).fit(
            features, target - features.market, self.seed, self.effort
        )
        return [clock() - start]

    def predict(self, features: Features) -> Iterator[tuple[Floats, float]]:
        start = clock()
        yield self.member.predict(features) + features.market, clock() - start


def fold_effort(sales: int) -> float:
    """A fold's fit only measures errors, which a quarter of the work does to within a per cent."""
    return by_size(sales, 1, 0.25, 0.25) if sales > FULL_EFFORT_UP_TO else 1


def final_effort(sales: int) -> float:
    """On a large table the trees are still gaining, and the folds have left time for more."""
    return float(np.interp(sales, [50_000, 100_000], [1, 1.5]))


def splits_of(folds: Folds, sales: int) -> list[Fold]:
    """Each fold, and last all the sales. Lists of variants and recipes are in this order."""
    return [*folds, Fold.of_all(sales)]


def prepare(
    sales: pd.DataFrame, schema: Schema, fold: Fold, seed: int, variant: Path, recipe: Path
) -> None:
    """Write one split's features, and the recipe as learned from its training sales."""
    start, training = clock(), sales.iloc[fold.train]
    quick = len(fold.held_out) > 0 and len(training) > FULL_EFFORT_UP_TO
    preparer, features = Preparer.fit_transform(training, schema, seed, quick)
    known, fitted = features.to_frame(), clock()
    houses = sales.iloc[fold.held_out].drop(columns=schema.target)
    held_out = preparer.transform(houses).to_frame() if len(houses) else known[:0]
    seconds = {"fit_seconds": fitted - start, "predict_seconds": clock() - fitted}
    table = Variant.of(fold, known, training[schema.target].to_numpy(), held_out).table
    metadata = table.schema.metadata | {SECONDS_KEY: json.dumps(seconds)}
    Variant(table.replace_schema_metadata(metadata)).write(variant)
    preparer.save(recipe)


def score_member(name: str, folds: Sequence[Path], seed: int) -> tuple[FitFile, Member]:
    """Its held-out prices, and the member as fitted on the last fold."""
    fit, last_fold = fit_folds(
        lambda variant: MemberLearner(name, seed, fold_effort(len(variant.target))),
        map(Variant.read, folds),
        {"model": name, "seed": seed},
    )
    for measures, fold in zip(fit.measures[price_column(None)], folds, strict=True):
        # A member cannot price without the features, so their cost is part of its own.
        for key, seconds in json.loads(pq.read_schema(fold).metadata[SECONDS_KEY]).items():
            measures[key] += seconds
            measures[SHARED + key] = seconds
    return fit, last_fold.member


def refit_member(name: str, all_sales: Path, seed: int) -> Member:
    variant = Variant.read(all_sales)
    final = MemberLearner(name, seed, final_effort(len(variant.target)))
    final.fit(final.transform(variant.training), variant.target)
    return final.member


def assemble_blend(
    blend: FitFile,
    fits: dict[str, FitFile],
    last_fold_members: list[Member],
    final_members: list[Member],
    variants: Sequence[Path],
    recipes: Sequence[Path],
    folds: Folds,
    prices: pd.Series,
) -> Assembly:
    final = Blend(
        preparer=Preparer.from_file(recipes[-1]),
        members=final_members,
        weights=list(blend.spec["weights"].values()),
        limits=price_limits(prices.to_numpy()),
    )
    last_fold = Blend(
        preparer=Preparer.from_file(recipes[-2]),
        members=last_fold_members,
        weights=list(blend.spec["last_fold_weights"].values()),
        limits=price_limits(prices.to_numpy()[list(folds)[-1].train]),
    )
    only_held_out = [("_held_out", "==", True)]
    parts = [pd.read_parquet(variant, filters=only_held_out) for variant in variants[:-1]]
    difficulty = np.concatenate([part.filter(regex=r"^difficulty\.") for part in parts])
    held_out = Appraisal(
        np.log(blend.prices["price"].to_numpy()),
        blend_difficulty(member_logs(fits), difficulty),
        np.concatenate([part["guess_variance"] for part in parts]),
        np.concatenate([part["months_ahead"] for part in parts]),
    )
    # Read now, since the files may be gone when the ranges are calibrated.
    within = {at: _within(variants[:-1][at]) for at in (0, -1)}
    seed = next(iter(fits.values())).spec["seed"]

    def refit(sales: pd.DataFrame, schema: Schema) -> Blend:
        preparer, features = Preparer.fit_transform(sales, schema, seed)
        known = sales[schema.target].to_numpy()
        target = np.log(known) - features.market
        members = [member_class(name).fit(features, target, seed) for name in fits]
        limits = price_limits(known)
        return Blend(preparer=preparer, members=members, weights=final.weights, limits=limits)

    return Assembly("blend", final, last_fold, held_out, refit, within.__getitem__)


def _within(variant: Path) -> tuple[Appraisal, Array]:
    """A split's training sales, each as the hedonic model and the other sales price it."""
    wanted = ("_sale", "_held_out", "kriged", "market", "difficulty.", "guess_variance")
    names = [name for name in pq.read_schema(variant).names if name.startswith(wanted)]
    table = pd.read_parquet(variant, columns=names, filters=[("_held_out", "==", False)])
    table = table.iloc[evenly(len(table), MOST_SALES)]
    logs = (table["kriged"] + table["market"]).to_numpy()
    difficulty = blend_difficulty(logs[:, None], table.filter(regex=r"^difficulty\.").to_numpy())
    appraisal = Appraisal(logs, difficulty, table["guess_variance"].to_numpy(), np.zeros(len(logs)))
    return appraisal, table["_sale"].to_numpy()


def fit_portfolio(
    sales: pd.DataFrame, schema: Schema, folds: Folds, seed: int
) -> tuple[Assembly, dict[str, FitFile]]:
    """The blend and each member's held-out prices, without a workflow."""
    with tempfile.TemporaryDirectory() as scratch:
        splits = splits_of(folds, len(sales))
        variants = [Path(scratch, f"{at}.parquet") for at in range(len(splits))]
        recipes = [variant.with_suffix(".zip") for variant in variants]
        for split, variant, recipe in zip(splits, variants, recipes, strict=True):
            prepare(sales, schema, split, seed, variant, recipe)
        scored = {name: score_member(name, variants[:-1], seed) for name in MEMBERS}
        fits, prices = {name: fit for name, (fit, _) in scored.items()}, sales[schema.target]
        last_fold = [member for _, member in scored.values()]
        final = [refit_member(name, variants[-1], seed) for name in MEMBERS]
        blend = blend_fits(fits, folds, prices)
        return assemble_blend(blend, fits, last_fold, final, variants, recipes, folds, prices), fits
