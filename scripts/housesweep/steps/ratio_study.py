"""Study the fairness of the chosen model's held-out prices."""

from housesweep.files import write_csv
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.stats.findings import Findings
from housesweep.stats.ratio_study import ratio_study
from housesweep.steps.stored import read_estimates, read_held_out, read_sales, read_schema
from housesweep.tables.names import find_column


def run(task: Task, threads: int) -> None:
    chosen = Findings.read(paths.FINDINGS).chosen
    held_out = read_held_out().assign(estimate=read_estimates(chosen.fit, chosen.column))
    # With repeats a sale has several prices; their mean would be a better model than that.
    held_out = held_out.drop_duplicates("sale")
    by = None
    if task.spec["by"]:
        names = [column.name for column in read_schema().columns]
        column = find_column(task.spec["by"], names)
        by = read_sales([column])[column].iloc[held_out["sale"].to_numpy()]
    study = ratio_study(held_out["price"].to_numpy(), held_out["estimate"].to_numpy(), by)
    write_csv(study, paths.RATIO_STUDY)
