"""Clean the sales by one recipe, once for each fold."""

from housesweep.config.schema import Recipe
from housesweep.learning.variants import make_variant
from housesweep.steps.job import Job


def run(job: Job) -> None:
    schema, spec = job.schema, job.params.variant
    sales = job.sales([schema.target, *(column.name for column in schema.predictors)])
    for fold, output in zip(job.folds, job.output.variants, strict=True):
        make_variant(sales, schema, fold, Recipe(**spec["recipe"]), spec["seed"]).write(output)
