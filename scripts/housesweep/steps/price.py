"""Price the houses that the config names."""

from housesweep.config.data import FileSettings
from housesweep.files import write_csv
from housesweep.pricing.model import Model
from housesweep.steps.job import Job


def run(job: Job) -> None:
    model = Model.load(job.input.model)
    houses = model.read(job.input.sources[0], FileSettings(**job.params.reading))
    write_csv(model.price(houses, threads=job.threads), job.output.priced)
    for note in houses.notes:
        print(f"Note: {note}")
