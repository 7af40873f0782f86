"""Find a column that a late job would miss, before minutes are spent on fits."""

from housesweep.config.data import FileSettings
from housesweep.plan.tasks import Task
from housesweep.steps.stored import read_schema
from housesweep.tables.houses import check_houses
from housesweep.tables.names import find_column


def run(task: Task, threads: int) -> None:
    schema = read_schema()
    for key, name in task.spec["columns"].items():
        find_column(name, [column.name for column in schema.columns], f"{key}: the table")
    for houses in task.sources:
        needed = [column.name for column in schema.predictors]
        check_houses(houses, schema, FileSettings(**task.spec["settings"]), needed)
