"""Decide which sales each fold trains on and which it holds out."""

from housesweep.config.schema import Validation
from housesweep.files import atomic
from housesweep.learning.splitting import make_folds
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.steps.stored import read_sales, read_schema


def run(task: Task, threads: int) -> None:
    validation = Validation(**task.spec["validation"])
    folds = make_folds(read_sales(), read_schema(), validation, task.spec["seed"])
    with atomic(paths.FOLDS) as partial:
        folds.table.to_parquet(partial, index=False)
