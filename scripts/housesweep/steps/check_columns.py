"""Find a column that a late job would miss, before minutes are spent on fits."""

from housesweep.config.data import FileSettings
from housesweep.files import write_text
from housesweep.steps.job import Job
from housesweep.tables.houses import check_houses
from housesweep.tables.names import find_column


def run(job: Job) -> None:
    schema = job.schema
    for key, name in job.params.columns.items():
        if name:
            find_column(name, [column.name for column in schema.columns], f"{key}: the table")
    for houses in job.input.houses:
        reading = FileSettings(**job.params.reading)
        check_houses(houses, schema, reading, schema.needed, *job.input.parcels)
    write_text("", job.output.checked)
