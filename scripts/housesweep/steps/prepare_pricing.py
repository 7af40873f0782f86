"""Learn the pricing recipe from one split's training sales, and write the features."""

from pathlib import Path

import numpy as np

from housesweep.learning.folds import Fold
from housesweep.plan.pricing import ALL_SALES
from housesweep.plan.tasks import Task
from housesweep.pricing.variant import prepare_split
from housesweep.steps.stored import read_folds, read_sales, read_schema


def run(task: Task, threads: int) -> None:
    schema, split = read_schema(), task.spec["split"]
    sales = read_sales([schema.target, *(column.name for column in schema.predictors)])
    everything = Fold(np.arange(len(sales)), np.arange(0))
    fold = everything if split == ALL_SALES else list(read_folds())[int(split) - 1]
    variant, recipe = map(Path, task.outputs)
    for outdated in variant.parent.glob(f"split-{split}.*"):
        outdated.unlink()
    prepare_split(sales, schema, fold, task.spec["seed"], variant).save(recipe)
