"""Clean the sales by one recipe, once for each fold."""

from housesweep.config.schema import Recipe, Validation
from housesweep.learning.variants import make_variant
from housesweep.steps.job import Job


def run(job: Job) -> None:
    schema, spec, sales, folds = job.schema, job.params.variant, job.sales(), job.folds
    recipe, seed = Recipe(**spec["recipe"]), spec["seed"]
    if spec["own_folds"]:
        from housesweep.learning.splitting import make_folds

        folds = make_folds(sales, schema, Validation(**spec["own_folds"]), seed)
    sales = sales[[schema.target, *(column.name for column in schema.predictors)]]
    for fold, output in zip(folds, job.output.variants, strict=True):
        fold = fold.with_share(spec["train_share"], seed)
        make_variant(sales, schema, fold, recipe, seed).write(output)
