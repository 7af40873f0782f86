"""The blend's pipeline. The rules run its stages as jobs; `fit_portfolio` runs them in turn."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from housesweep.arrays import Floats
from housesweep.config.catalogue import MEMBERS, price_column
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import clock, fit_folds, price_limits
from housesweep.learning.folds import Fold, Folds
from housesweep.learning.variants import Variant
from housesweep.pricing.assembly import Assembly
from housesweep.pricing.blend import blend_fits, member_logs
from housesweep.pricing.features.preparer import Features, Preparer
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.members import Member, StoredMember, member_class
from housesweep.pricing.pricers import Blend, blend_difficulty
from housesweep.pricing.state import State
from housesweep.tables.schema import Schema


class Trained(State):
    last_fold: StoredMember
    final: StoredMember


@dataclass
class MemberLearner:
    """A member as the fit loop drives it."""

    name: str
    seed: int
    member: Member = field(init=False)

    columns: ClassVar[list[str]] = [price_column(None)]
    scored_training_rows: ClassVar[int] = 3000

    def transform(self, features: pd.DataFrame) -> Features:
        return Features.from_frame(features)

    def fit(self, features: Features, target: Floats) -> list[float]:
        start = clock()
        self.member = member_class(self.name).fit(features, target - features.market, self.seed)
        return [clock() - start]

    def predict(self, features: Features) -> Iterator[tuple[Floats, float]]:
        start = clock()
        yield self.member.predict(features) + features.market, clock() - start


def splits_of(folds: Folds, sales: int) -> list[Fold]:
    """Each fold, and last all the sales. Lists of variants and recipes are in this order."""
    return [*folds, Fold.of_all(sales)]


def prepare(
    sales: pd.DataFrame, schema: Schema, fold: Fold, seed: int, variant: Path, recipe: Path
) -> None:
    """Write one split's features, and the recipe as learned from its training sales."""
    training = sales.iloc[fold.train]
    preparer, features = Preparer.fit_transform(training, schema, seed)
    known = features.to_frame()
    houses = sales.iloc[fold.held_out].drop(columns=schema.target)
    held_out = preparer.transform(houses).to_frame() if len(houses) else known[:0]
    Variant.of(fold, known, training[schema.target].to_numpy(), held_out).write(variant)
    preparer.save(recipe)


def fit_member(name: str, variants: Sequence[Path], seed: int) -> tuple[FitFile, Trained]:
    *folds, all_sales = variants
    fit, last_fold = fit_folds(
        lambda _: MemberLearner(name, seed), map(Variant.read, folds), {"model": name, "seed": seed}
    )
    final, variant = MemberLearner(name, seed), Variant.read(all_sales)
    final.fit(final.transform(variant.training), variant.target)
    return fit, Trained(last_fold=last_fold.member, final=final.member)


def assemble_blend(
    blend: FitFile,
    fits: dict[str, FitFile],
    trained: Sequence[Trained],
    variants: Sequence[Path],
    recipes: Sequence[Path],
    folds: Folds,
    prices: pd.Series,
) -> Assembly:
    final = Blend(
        preparer=Preparer.from_file(recipes[-1]),
        members=[member.final for member in trained],
        weights=list(blend.spec["weights"].values()),
        limits=price_limits(prices.to_numpy()),
    )
    last_fold = Blend(
        preparer=Preparer.from_file(recipes[-2]),
        members=[member.last_fold for member in trained],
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
    return Assembly("blend", final, last_fold, held_out)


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
        members = {name: fit_member(name, variants, seed) for name in MEMBERS}
        fits = {name: fit for name, (fit, _) in members.items()}
        trained, prices = [states for _, states in members.values()], sales[schema.target]
        blend = blend_fits(fits, folds, prices)
        return assemble_blend(blend, fits, trained, variants, recipes, folds, prices), fits
