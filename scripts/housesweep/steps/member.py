"""Fit one member of the portfolio on every fold, and then on all the sales."""

from housesweep.pricing.portfolio import fit_member
from housesweep.steps.job import Job


def run(job: Job) -> None:
    fit, trained = fit_member(job.params.member, job.input.variants, job.params.seed)
    trained.save(job.output.trained)
    fit.write(job.output.fit)
