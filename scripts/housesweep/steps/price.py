"""Price the houses that the config names."""

from housesweep.config.data import FileSettings
from housesweep.files import write_csv
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.pricing.model import Model


def run(task: Task, threads: int) -> None:
    model = Model.load(paths.MODEL)
    houses = model.read(task.sources[0], FileSettings(**task.spec["settings"]))
    write_csv(model.price(houses, threads=threads), paths.PRICED)
    for note in houses.notes:
        print(f"Note: {note}")
