"""Weigh the members, and store the blend's held-out prices like any other fit's."""

from housesweep.learning.fit_file import FitFile
from housesweep.pricing.blend import blend_fits
from housesweep.steps.job import Job


def run(job: Job) -> None:
    blend_fits(member_fits(job), job.folds, job.prices).write(job.output.fit)


def member_fits(job: Job) -> dict[str, FitFile]:
    return {fit.spec["model"]: fit for fit in map(FitFile.read, job.input.members)}
