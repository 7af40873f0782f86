"""Draw each study."""

from pathlib import Path

from housesweep.plan import paths
from housesweep.plan.tasks import Task
from housesweep.report.figures.studies import study_charts
from housesweep.stats.findings import Findings
from housesweep.steps.gallery import save_gallery
from housesweep.steps.stored import read_schema


def run(task: Task, threads: int) -> list[Path]:
    findings = Findings.read(paths.FINDINGS)
    return save_gallery(study_charts(findings, task.spec["names"], read_schema().target), task)
