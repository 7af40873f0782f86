"""Score every cell, and find which differences are real."""

from housesweep.config.studies import Cell
from housesweep.files import write_csv, write_text
from housesweep.learning.fit_file import FitFile
from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.stats.leaderboard import compare
from housesweep.steps.stored import read_held_out


def run(task: Task, threads: int) -> None:
    findings = compare(
        [Cell(**cell) for cell in task.spec["cells"]],
        lambda name: FitFile.read(paths.fit_file(name)),
        read_held_out(),
        task.spec["seed"],
    )
    write_text(findings.model_dump_json(), paths.FINDINGS)
    write_csv(findings.fold_scores(), paths.FOLD_SCORES)
    write_csv(findings.leaderboard(), paths.LEADERBOARD)
