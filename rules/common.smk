from pathlib import Path

from housesweep.config.catalogue import MEMBERS
from housesweep.config.names import digest
from housesweep.errors import reported
from housesweep.plan import folder, jobs
from housesweep.plan.digests import code_digest
from housesweep.plan.jobs import handed
from housesweep.plan.resources import Demand, Sizer
from housesweep.plan.start import start


# The config as the run began. Its path also tells where a module's prefix puts the results.
rule settings:
    input:
        "results/settings/config.yaml",


with reported():
    PLAN, LEADS = start(
        config,
        list(map(Path, workflow.configfiles)),
        Path(rules.settings.input[0]),
        workflow.is_main_process,
    )
    CLAIMS = PLAN.claims
CONFIG = PLAN.config
SOURCES = [PLAN.as_input(path) for path in CONFIG.data.files]
PARCELS = [PLAN.as_input(CONFIG.data.parcels)] if CONFIG.data.parcels else []
HOUSES = [PLAN.as_input(CONFIG.pricing.houses)] if CONFIG.pricing and CONFIG.pricing.houses else []
SPLITS = list(range(1, CONFIG.validation.splits + 1))
# Named by their settings, so that a setting which comes back finds them, and refits nothing.
TABLE = f"results/tables/{PLAN.table}"
FOLDS = f"results/folds/{PLAN.folds}.parquet"
SIZE = Sizer(PLAN.locate(f"{TABLE}/shape.json"), list(map(PLAN.locate, SOURCES)))
STEPS = []


def step(name):
    """Runs steps/NAME.py, which gets the rule's inputs, outputs and params and no other path."""
    STEPS.append(name)
    return jobs.command(name)


def all_fits(wildcards):
    names = (fit for cell in PLAN.cells for fit in (cell.fit, *cell.further_fits))
    return fit_files(dict.fromkeys(names))


def fit_files(names):
    return [f"results/fits/{name}.parquet" for name in names]


def variant_files(name):
    recipe, _, version = name.rpartition(".")
    return [f"results/variants/{recipe}/fold-{number}.{version}.parquet" for number in SPLITS]


def record_settings():
    """Rewrite each rule's `settings` file if it has changed, which dates then show to Snakemake.

    Its own record of params is lost with .snakemake/, and it cannot see a file put back in time.
    """
    if not LEADS:
        return
    names = [*STEPS, "split", *["model"] * bool(CONFIG.pricing)]
    defined = {name: getattr(rules, name) for name in names}
    with reported():
        outputs = [file for rule in defined.values() for file in rule.output]
        folder.refuse_to_replace([PLAN.locate(file) for file in SOURCES + HOUSES], outputs)
        for name, rule in defined.items():
            if "settings" in rule.input.keys() and "{" not in rule.input.settings:
                fixed = {k: v for k, v in rule.params.items() if not callable(v)}
                inputs = [str(file) for file in rule.input if isinstance(file, str)]
                settings = {"params": fixed, "inputs": inputs}
                folder.record(settings, Path(rule.input.settings), outdated_by(name, rule))


def outdated_by(name, rule):
    if "checksums" in rule.output.keys():
        return folder.replaced(rule.input.sources, Path(rule.output.checksums))
    if name == "save_model":
        return folder.damaged(Path(rule.output.model))
    if name == "model":
        return folder.damaged(Path(rule.output.model), Path(rule.input.model))
    return None
