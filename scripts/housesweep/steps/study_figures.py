"""Draw each study."""

from housesweep.report.figures.studies import study_charts
from housesweep.stats.findings import Findings
from housesweep.steps.gallery import save_gallery
from housesweep.steps.job import Job, read_json


def run(job: Job) -> None:
    findings = Findings.read(job.input.findings)
    # The figure of a study that has left the config would otherwise pass for a current one.
    for name in read_json(job.output.gallery) if job.output.gallery.exists() else []:
        for suffix in ("png", "svg", "pdf"):
            job.output.figures[0].with_name(f"{name}.{suffix}").unlink(missing_ok=True)
    save_gallery(study_charts(findings, job.params.names, job.schema.target), job)
