"""Read the sales into a typed table."""

import json
from dataclasses import asdict

import pandas as pd

from housesweep.config.data import Data
from housesweep.files import atomic, write_csv, write_text
from housesweep.steps.job import Job
from housesweep.tables.derive import add_derived
from housesweep.tables.ingest import ingest


def run(job: Job) -> None:
    ingested = ingest(Data(**job.params.data).with_files(job.input.sources))
    sales, schema = add_derived(ingested.sales, ingested.schema, job.params.data.get("derive", {}))
    with atomic(job.output.sales) as partial:
        sales.to_parquet(partial, index=False)
    with atomic(job.output.source_rows) as partial:
        origins = pd.DataFrame({"row": ingested.rows, "file": ingested.files})
        origins.to_parquet(partial, index=False)
    write_csv(ingested.set_aside, job.output.set_aside)
    write_csv(ingested.to_review, job.output.to_review)
    summary = {
        "schema": schema.model_dump(mode="json"),
        "notes": ingested.notes,
        "examples": list(map(asdict, ingested.examples)),
    }
    write_text(json.dumps(summary, indent=1, ensure_ascii=False), job.output.ingest)

    levels = [max(sales[c.name].nunique(), 1) for c in schema.predictors if c.type == "category"]
    shape = {"rows": len(sales), "columns": len(schema.columns), "levels": levels}
    write_text(json.dumps(shape), job.output.shape)
    for note in ingested.notes:
        print(f"Note: {note}")
