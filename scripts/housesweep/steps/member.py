"""Fit one member of the portfolio on every fold, and then on all the sales."""

from pathlib import Path

from housesweep.learning.fit_file import FitFile
from housesweep.plan.tasks import Task
from housesweep.pricing.training import Trained, fit_member, score_member


def run(task: Task, threads: int) -> None:
    name, seed = task.spec["model"], task.spec["seed"]
    *folds, all_sales = (Path(file) for file in task.inputs if file.endswith(".parquet"))
    scored = []
    for variant in folds:
        member, fold = score_member(name, variant, seed)
        scored.append(fold)
    Trained(last_fold=member, final=fit_member(name, all_sales, seed)).save(Path(task.outputs[1]))
    FitFile.of_folds(task.spec, scored).write(Path(task.outputs[0]))
