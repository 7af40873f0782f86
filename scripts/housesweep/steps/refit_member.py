"""Fit one member of the portfolio on all the sales."""

from housesweep.pricing.portfolio import Trained, refit_member
from housesweep.steps.job import Job


def run(job: Job) -> None:
    member = refit_member(job.params.member, job.input.variant, job.params.seed)
    Trained(member=member).save(job.output.trained)
