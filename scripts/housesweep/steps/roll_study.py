"""Study the roll against recent sales, and write the board's workbook."""

import json
from dataclasses import asdict

import pandas as pd

from housesweep.config.schema import Roll
from housesweep.files import write_csv, write_text
from housesweep.pricing.model import Model
from housesweep.report.board import write_board_workbook
from housesweep.roll.study import study_roll
from housesweep.steps.job import Job


def run(job: Job) -> None:
    model, terms = Model.load(job.input.model), Roll(**job.params.roll)
    roll = pd.read_parquet(job.input.parcels)
    study = study_roll(roll, model, terms)
    write_csv(study.table, job.output.study)
    chasing = {name: list(map(asdict, found)) for name, found in study.chasing.items()}
    summary = {"since": study.since.date().isoformat(), "chasing": chasing}
    write_text(json.dumps(summary, indent=1), job.output.summary)
    set_aside = pd.read_csv(job.input.set_aside, dtype="str", keep_default_na=False)
    write_board_workbook(
        roll, study, set_aside.astype({"row": int}), model, terms, job.output.workbook
    )
