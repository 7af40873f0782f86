"""Learn the pricing recipe from one split's training sales, and write the features."""

from housesweep.pricing.portfolio import prepare, splits_of
from housesweep.steps.job import Job


def run(job: Job) -> None:
    sales = job.sales()
    fold = splits_of(job.folds, len(sales))[job.params.position]
    prepare(sales, job.schema, fold, job.params.seed, job.output.variant, job.output.recipe)
