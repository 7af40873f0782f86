"""What the report says of the rows: those set aside, and those to review."""

from typing import Any

import pandas as pd

from housesweep.config.data import Data
from housesweep.steps.job import Job, read_json
from housesweep.tables.records import short_names

SALES_TO_REVIEW = 10


def data_summary(job: Job) -> dict[str, Any]:
    """Of a row set aside it gives the place and the evidence, and never a cell."""
    ingest = read_json(job.input.ingest)
    counts = pd.read_csv(job.input.set_aside, usecols=["reason"])["reason"].value_counts()
    review = pd.read_csv(job.input.to_review, dtype=str, keep_default_na=False)
    files = short_names(pd.read_parquet(job.input.source_rows)["file"].unique())
    first = review.head(SALES_TO_REVIEW).astype({"price": float})
    return {
        "sales": len(job.prices),
        "several_files": len(Data(**job.params.config["data"]).sales_files) > 1,
        "set_aside": [
            {
                "reason": reason,
                "count": count,
                "examples": [e for e in ingest["examples"] if e["reason"] == reason],
            }
            for reason, count in counts.items()
        ],
        "concerns": review["reason"].value_counts().to_dict(),
        "to_review": first.replace({"file": files}).to_dict("records"),
        "notes": ingest["notes"],
    }
