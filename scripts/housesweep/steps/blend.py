"""Weigh the members, and store the blend's held-out prices like any other fit's."""

from pathlib import Path

from housesweep.plan.tasks import Task
from housesweep.pricing.blend import blend_fits
from housesweep.pricing.training import read_member_fits
from housesweep.steps.stored import read_folds, read_held_out


def run(task: Task, threads: int) -> None:
    fits, sales = read_member_fits(task.spec["members"]), read_folds().table["sale"].nunique()
    blend_fits(task.spec, fits, read_held_out(), sales).write(Path(task.outputs[0]))
