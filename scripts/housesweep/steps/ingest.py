"""Put the table that the config names under its plain names."""

import json
import shutil

import pandas as pd

from housesweep.files import atomic, write_csv, write_text
from housesweep.steps.job import Job, read_json
from housesweep.tables.names import find_column


def run(job: Job) -> None:
    for original, copy in zip(job.input.tables, job.output.tables, strict=True):
        with atomic(copy) as partial:
            shutil.copyfile(original, partial)

    summary, columns = read_json(job.input.ingest), job.schema.columns
    names = [column.name for column in columns]
    labels = {
        find_column(name, names, "data.labels: the table"): label
        for name, label in job.params.labels.items()
    }
    summary["schema"] |= {"labels": labels, "currency": job.params.currency}
    write_text(json.dumps(summary, indent=1, ensure_ascii=False), job.output.ingest)
    rows = [(column.name, column.type, column.role, column.reason) for column in columns]
    write_csv(pd.DataFrame(rows, columns=["column", "type", "role", "reason"]), job.output.columns)
