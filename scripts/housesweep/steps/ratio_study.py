"""Study the fairness of the chosen model's held-out prices."""

from housesweep.files import write_csv
from housesweep.stats.findings import Findings
from housesweep.stats.ratio_study import ratio_study
from housesweep.steps.job import Job
from housesweep.steps.leaders import read_estimates
from housesweep.tables.names import find_column


def run(job: Job) -> None:
    chosen = Findings.read(job.input.findings).chosen
    held_out = job.held_out().assign(estimate=read_estimates(job.input.leaders, chosen))
    # With repeats a sale has several prices; their mean would be a better model than that.
    held_out = held_out.drop_duplicates("sale")
    by = None
    if job.params.by:
        names = [column.name for column in job.schema.columns]
        column = find_column(job.params.by, names)
        by = job.sales([column])[column].iloc[held_out["sale"].to_numpy()]
    study = ratio_study(held_out["price"].to_numpy(), held_out["estimate"].to_numpy(), by)
    write_csv(study, job.output.study)
