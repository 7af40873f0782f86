"""Putting the blend together from what its jobs stored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import price_limits
from housesweep.learning.folds import Fold
from housesweep.pricing.blend import member_logs
from housesweep.pricing.features.preparer import Preparer
from housesweep.pricing.intervals import Appraisal
from housesweep.pricing.pricers import Blend, StudyModel, blend_clues
from housesweep.pricing.training import Trained, read_member_fits
from housesweep.pricing.variant import HELD_OUT, read_variant
from housesweep.tables.schema import Schema


@dataclass
class Assembly:
    name: str
    final: Blend | StudyModel
    last_fold: Blend | StudyModel
    held_out: Appraisal


def assemble_blend(
    fit: Path, variants: list[list[str]], sales: pd.DataFrame, schema: Schema, folds: list[Fold]
) -> Assembly:
    """`variants` has the features and the recipe of each fold, and last those of all the sales."""
    blend, prices = FitFile.read(fit), sales[schema.target].to_numpy()
    trained = [Trained.from_file(Path(states)) for _, states in blend.spec["members"].values()]
    final = Blend(
        preparer=Preparer.from_file(Path(variants[-1][1])),
        members=[member.final for member in trained],
        weights=list(blend.spec["weights"].values()),
        limits=price_limits(prices),
    )
    last_fold = Blend(
        preparer=Preparer.from_file(Path(variants[-2][1])),
        members=[member.last_fold for member in trained],
        weights=list(blend.spec["last_fold_weights"].values()),
        limits=price_limits(prices[folds[-1].train]),
    )
    parts = [read_variant(Path(variant), HELD_OUT)[0] for variant, _ in variants[:-1]]
    clues = np.concatenate([part.clues for part in parts])
    held_out = Appraisal(
        np.log(blend.prices["price"].to_numpy()),
        blend_clues(member_logs(read_member_fits(blend.spec["members"])), clues),
        np.concatenate([part.guess_variance for part in parts]),
        np.concatenate([part.months_ahead for part in parts]),
    )
    return Assembly("blend", final, last_fold, held_out)
