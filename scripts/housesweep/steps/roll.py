"""Value every parcel as of the roll's date."""

import numpy as np

from housesweep.config.data import FileSettings
from housesweep.files import atomic, write_csv
from housesweep.pricing.model import Model
from housesweep.roll.geojson import write_geojson
from housesweep.roll.parcels import published, value_parcels
from housesweep.steps.job import Job
from housesweep.tables.names import match_column


def run(job: Job) -> None:
    model = Model.load(job.input.model)
    schema, named = model.schema, job.params.district
    settings = FileSettings(**job.params.reading)
    parcels = model.read(job.input.sources[0], settings, carry=[named] if named else [])
    usual = match_column(job.params.ratios_by or "", parcels.table.columns)
    district = parcels.carried.iloc[:, 0] if named else parcels.table.get(usual)
    roll = value_parcels(model, parcels, district, job.params.year_built, job.threads)
    with atomic(job.output.parcels) as partial:
        roll.to_parquet(partial, index=False)
    table = published(roll, schema.id or "id")
    write_csv(table, job.output.table)
    degrees = roll[["east", "north"]].to_numpy(float)
    write_geojson(table, degrees * (1 if schema.latitude else np.nan), job.output.geojson)
    for note in parcels.notes:
        # A roll has one date, so its parcels need none.
        if f"no column '{schema.date}'" not in note:
            print(f"Note: {note}")
    if not schema.latitude:
        print("Note: roll.geojson has no points, since the parcels have no latitude and longitude.")
