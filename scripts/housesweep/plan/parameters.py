"""Checking parameter names before anything is fitted, without importing a library here."""

import json
import subprocess
import sys
from collections.abc import Iterable

from housesweep.config.catalogue import MODELS
from housesweep.errors import UserError, nearest_choice
from housesweep.plan.fits import Spec

THREAD_PARAMETERS = {"n_jobs", "nthread", "nthreads", "num_thread", "num_threads"}


def check_parameters(unfinished: Iterable[Spec]) -> None:
    """A finished fit has proved its names, so an unchanged run starts no process."""
    unproved = [spec for spec in unfinished if spec["params"] or spec["model"] not in MODELS]
    if not unproved:
        return
    valid = _parameter_names({spec["estimator"]: spec["learner"] for spec in unproved})
    for spec in unproved:
        for name in spec["params"]:
            if name in THREAD_PARAMETERS:
                raise UserError(
                    f"remove {name} from {spec['model']}: each job takes its threads from "
                    "Snakemake. To give fits more, pass --set-threads fit=N."
                )
            if name not in (names := valid[spec["estimator"]]):
                raise UserError(
                    f"{spec['model']} has no parameter '{name}'. {nearest_choice(name, names)}"
                )


def _parameter_names(learners: dict[str, str]) -> dict[str, list[str]]:
    launcher = [sys.executable, "-P", "-m", "housesweep.plan.launcher"]
    listing = subprocess.run(
        [*launcher, "housesweep.steps.parameter_names", json.dumps(learners)],
        stdout=subprocess.PIPE,
        check=False,
    )
    if listing.returncode:
        sys.exit(listing.returncode)
    names: dict[str, list[str]] = json.loads(listing.stdout.splitlines()[-1])
    return names
