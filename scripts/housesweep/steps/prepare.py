"""Clean the sales by one recipe, once for each fold."""

from pathlib import Path

from housesweep.config.schema import Recipe
from housesweep.learning.variants import make_variant
from housesweep.plan.tasks import Task
from housesweep.steps.stored import read_folds, read_sales, read_schema


def run(task: Task, threads: int) -> None:
    schema, recipe = read_schema(), Recipe(**task.spec["recipe"])
    sales = read_sales([schema.target, *(column.name for column in schema.predictors)])
    outputs = list(map(Path, task.outputs))
    for outdated in outputs[0].parent.glob("fold-*.parquet"):
        outdated.unlink()
    for fold, output in zip(read_folds(), outputs, strict=True):
        make_variant(sales, schema, fold, recipe, task.spec["seed"]).write(output)
