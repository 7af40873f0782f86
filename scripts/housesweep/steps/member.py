"""Fit one member of the portfolio on every fold."""

from housesweep.pricing.portfolio import Trained, score_member
from housesweep.steps.job import Job


def run(job: Job) -> None:
    fit, last_fold = score_member(job.params.member, job.input.variants, job.params.seed)
    Trained(member=last_fold).save(job.output.last_fold)
    fit.write(job.output.fit)
