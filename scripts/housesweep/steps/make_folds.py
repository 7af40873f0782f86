"""Decide which sales each fold trains on and which it holds out."""

from housesweep.config.schema import Validation
from housesweep.learning.splitting import make_folds
from housesweep.steps.job import Job


def run(job: Job) -> None:
    validation = Validation(**job.params.validation)
    make_folds(job.sales(), job.schema, validation, job.params.seed).write(job.output.folds)
