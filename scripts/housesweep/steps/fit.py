"""Fit one model at one setting on every fold, and store its held-out prices."""

from pathlib import Path

from housesweep.config.catalogue import price_column
from housesweep.learning.fit_file import FitFile
from housesweep.learning.fitting import FitSpec, fit_fold
from housesweep.learning.variants import Variant
from housesweep.plan import paths
from housesweep.plan.tasks import Task


def run(task: Task, threads: int) -> None:
    fit = _cut_from_longer_fit(task) or FitFile.of_folds(
        task.spec,
        [
            fit_fold(FitSpec.of(task.spec), Variant.read(Path(file)), threads)
            for file in task.inputs
        ],
    )
    fit.write(Path(task.outputs[0]))


def _cut_from_longer_fit(task: Task) -> FitFile | None:
    """Removing a tree count from a grid renames the job, but the other counts are still there."""
    wanted = [price_column(count) for count in task.spec["trees"]]
    # The folder for rescued fits is absent when the user has asked to fit again.
    if not wanted or not paths.RESCUE.exists():
        return None
    for file in paths.FITS.glob(f"{task.name.partition('.trees-')[0]}.trees-*-to-*.parquet"):
        other = FitFile.read(file)
        if other.spec["family"] == task.spec["family"] and set(wanted) <= set(other.measures):
            prices = other.prices[["fold", "sale", *wanted]]
            return FitFile(task.spec, prices, {column: other.measures[column] for column in wanted})
    return None
