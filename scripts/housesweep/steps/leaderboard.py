"""Score every cell, and find which differences are real."""

from housesweep.config.studies import Cell
from housesweep.errors import UserError
from housesweep.files import write_csv, write_text
from housesweep.learning.fit_file import FitFile
from housesweep.stats.leaderboard import compare
from housesweep.stats.trials import with_trials
from housesweep.steps.job import Job, read_json
from housesweep.steps.leaders import write_leaders


def run(job: Job) -> None:
    fits = {file.stem: file for file in job.input.fits}
    if failed := [name for name, file in fits.items() if not file.stat().st_size]:
        raise UserError(f"the fit {failed[0]} failed, so nothing is ranked. Its log says why.")

    def read(name: str) -> FitFile:
        return FitFile.read(fits[name])

    planned = [Cell(**cell) for cell in read_json(job.input.cells)]
    cells, trials, pruned = with_trials(planned, read)
    findings = compare(cells, read, job.held_out(), job.params.seed, job.params.metric)
    findings.pruned = pruned
    for effect in findings.axis_effects:
        if effect.inert:
            print(f"Note: in study {effect.study}, {effect.axis} left every price identical.")
    for file in job.output.trials:
        write_csv(trials, file)
    write_leaders(findings, fits, job.output.leaders)
    write_text(findings.model_dump_json(), job.output.findings)
    write_csv(findings.fold_scores(), job.output.fold_scores)
    write_csv(findings.leaderboard(), job.output.table)
