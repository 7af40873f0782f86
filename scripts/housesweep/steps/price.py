"""Price the houses that the config names."""

from housesweep.config.data import FileSettings
from housesweep.files import write_csv
from housesweep.pricing.model import Model
from housesweep.steps.job import Job
from housesweep.tables.houses import read_houses


def run(job: Job) -> None:
    model = Model.load(job.input.model)
    path, settings = job.input.sources[0], FileSettings(**job.params.reading)
    houses = read_houses(path, model.schema, settings, model.columns, *job.input.parcels)
    write_csv(model.price(houses, threads=job.threads), job.output.priced)
    for note in houses.notes:
        print(f"Note: {note}")
