"""Draw the figures of the sales themselves."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from housesweep.report.figures.data import data_charts
from housesweep.steps.gallery import save_gallery
from housesweep.steps.job import Job

MAX_CELLS = 2_000_000


def run(job: Job) -> None:
    schema = job.schema
    sales, total = _sample(
        job.input.sales, [schema.target, *(column.name for column in schema.predictors)]
    )
    save_gallery(data_charts(sales, schema, total), job)


def _sample(sales: Path, columns: list[str]) -> tuple[pd.DataFrame, int]:
    """Some of the sales, read a batch at a time, and the number that there are."""
    file, generator = pq.ParquetFile(sales), np.random.default_rng(0)
    total, rows = file.metadata.num_rows, MAX_CELLS // len(columns)
    batches = [
        batch.filter(generator.random(len(batch)) < rows / total).select(columns)
        for batch in file.iter_batches(rows, columns=columns, use_threads=False)
    ]
    return pa.Table.from_batches(batches).to_pandas(), total
