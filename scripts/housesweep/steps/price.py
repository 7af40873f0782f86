"""Price the houses that the config names."""

from housesweep.config.data import FileSettings
from housesweep.files import atomic, write_csv
from housesweep.pricing.model import Model
from housesweep.roll.parcels import located_prices
from housesweep.steps.job import Job


def run(job: Job) -> None:
    model = Model.load(job.input.model)
    path, settings = job.input.sources[0], FileSettings(**job.params.reading)
    houses = model.read(path, settings, *job.input.parcels)
    priced = model.price(houses, threads=job.threads)
    write_csv(priced, job.output.priced)
    with atomic(job.output.houses) as partial:
        located_prices(model, houses.table, priced).to_parquet(partial, index=False)
    for note in houses.notes:
        print(f"Note: {note}")
