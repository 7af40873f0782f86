"""Fit one model at one setting on every fold, and store its held-out prices."""

import os

from housesweep.errors import UserError
from housesweep.learning.fit_spec import FitSpec
from housesweep.learning.variants import Variant
from housesweep.plan.jobs import SUBMITTED_VARIABLE
from housesweep.steps.job import Job, SkippedError


def run(job: Job) -> None:
    spec, variants = job.params.fit, map(Variant.read, job.input.variants)
    try:
        FitSpec.of(spec).fit(variants, job.threads, spec).write(job.output.fit)
    except UserError as error:
        if SUBMITTED_VARIABLE not in os.environ:
            raise
        # Snakemake would discard every fit of the submission. The leaderboard fails instead.
        job.output.fit.write_bytes(b"")
        raise SkippedError(error) from error
