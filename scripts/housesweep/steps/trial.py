"""Draw and fit one trial of an adaptive search."""

from functools import partial

from housesweep.learning.fit_file import FitFile
from housesweep.learning.tuning import run_trial
from housesweep.learning.variants import Variant
from housesweep.stats.metrics import METRICS
from housesweep.steps.job import Job


def run(job: Job) -> None:
    spec, earlier = job.params.fit, map(FitFile.read, job.input.earlier)
    variants = [partial(Variant.read, file) for file in job.input.variants]
    metric = METRICS[spec["metric"]]
    run_trial(spec, earlier, variants, job.prices.to_numpy(), metric, job.threads).write(
        job.output.fit
    )
