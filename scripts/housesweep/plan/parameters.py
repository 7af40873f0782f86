"""Checking parameter names before anything is fitted, without importing a library here."""

import json
import subprocess
import sys
from collections.abc import Iterable

from housesweep.config.catalogue import ANY_NAME, MODELS
from housesweep.errors import UserError, nearest_choice
from housesweep.plan.fits import Spec

THREAD_PARAMETERS = {"n_jobs", "nthread", "nthreads", "num_thread", "num_threads"}
# Each name that an estimator takes, with the one that it stands for.
Names = dict[str, str]


def check_parameters(unfinished: Iterable[Spec]) -> None:
    """A finished fit has proved its names, so an unchanged run starts no process."""
    unproved = {
        (spec["model"], spec["estimator"], spec["learner"], given)
        for spec in unfinished
        if not _is_usual(spec["model"], given := tuple(spec["params"] | spec.get("space", {})))
    }
    if unproved:
        valid = _parameter_names({estimator: learner for _, estimator, learner, _ in unproved})
        for model, estimator, _, given in sorted(unproved):
            _check(model, given, valid[estimator])


def _is_usual(model: str, given: Iterable[str]) -> bool:
    return model in MODELS and set(given) <= set(MODELS[model].usual)


def _check(model: str, given: Iterable[str], valid: Names) -> None:
    seen: Names = {}
    for name in given:
        if name.rpartition("__")[2] in THREAD_PARAMETERS:
            raise UserError(
                f"remove {name} from {model}: each job takes its threads from Snakemake. To give "
                "fits more, pass --set-threads fit=N."
            )
        if name not in valid and ANY_NAME not in valid:
            raise UserError(f"{model} has no parameter '{name}'. {nearest_choice(name, valid)}")
        if (other := seen.setdefault(valid.get(name, name), name)) != name:
            raise UserError(
                f"'{name}' and '{other}' are two names for one parameter of {model}, so one would "
                "do nothing. Keep one."
            )


def _parameter_names(learners: dict[str, str]) -> dict[str, Names]:
    launcher = [sys.executable, "-P", "-m", "housesweep.plan.launcher"]
    listing = subprocess.run(
        [*launcher, "housesweep.steps.parameter_names", json.dumps(learners)],
        stdout=subprocess.PIPE,
        check=False,
    )
    if listing.returncode:
        sys.exit(listing.returncode)
    names: dict[str, Names] = json.loads(listing.stdout.splitlines()[-1])
    return names
