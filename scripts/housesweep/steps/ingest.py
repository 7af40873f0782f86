"""Read the sales file into a typed table."""

import json

import pandas as pd

from housesweep.config.data import Data
from housesweep.files import atomic, write_csv, write_text
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.tables.ingest import ingest


def run(task: Task, threads: int) -> None:
    ingested = ingest(Data(**task.spec["data"]))
    sales, schema = ingested.sales, ingested.schema
    with atomic(paths.SALES) as partial:
        sales.to_parquet(partial, index=False)
    with atomic(paths.SOURCE_ROWS) as partial:
        pd.DataFrame({"row": ingested.rows}).to_parquet(partial, index=False)
    write_csv(ingested.set_aside, paths.SET_ASIDE)
    columns = [(column.name, column.type, column.role, column.reason) for column in schema.columns]
    write_csv(pd.DataFrame(columns, columns=["column", "type", "role", "reason"]), paths.COLUMNS)

    summary = {"schema": schema.model_dump(mode="json"), "notes": ingested.notes}
    write_text(json.dumps(summary, indent=1, ensure_ascii=False), paths.INGEST)
    levels = [max(sales[c.name].nunique(), 1) for c in schema.predictors if c.type == "category"]
    shape = {"rows": len(sales), "columns": len(schema.columns), "levels": levels}
    write_text(json.dumps(shape), paths.SHAPE)
    for note in ingested.notes:
        print(f"Note: {note}")
