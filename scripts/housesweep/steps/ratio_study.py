"""Study the fairness of the chosen model's held-out prices, and note where each sale is."""

import pandas as pd

from housesweep.config.standard import Standard
from housesweep.files import atomic, write_csv
from housesweep.stats.findings import Findings
from housesweep.stats.places import districts, finest_category, whereabouts
from housesweep.stats.ratio_study import ratio_study
from housesweep.steps.job import Job
from housesweep.steps.leaders import read_estimates


def run(job: Job) -> None:
    chosen, schema, sales = Findings.read(job.input.findings).chosen, job.schema, job.sales()
    if job.input.held_out:
        held_out = pd.read_parquet(job.input.held_out[0])
    else:
        held_out = job.held_out().assign(estimate=read_estimates(job.input.leaders, chosen))
    # With repeats a sale has several prices; their mean would be a better model than that.
    held_out = held_out.drop_duplicates("sale").reset_index(drop=True)
    houses = sales.take(held_out["sale"].to_numpy()).reset_index(drop=True)
    by = districts(houses, sales, schema, job.params.by)
    by = finest_category(houses, schema) if by is None else by
    study = ratio_study(
        held_out["price"].to_numpy(),
        {chosen.model: held_out["estimate"].to_numpy()},
        [] if by is None else [by],
        Standard(**job.params.standard),
    )
    write_csv(study, job.output.study)
    errors = held_out.join(whereabouts(houses, schema, by))
    errors.attrs["district"] = None if by is None else by.name
    with atomic(job.output.errors) as partial:
        errors.to_parquet(partial, index=False)
