"""What happens as the Snakefile is read: the lock, the config and the settings files."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from housesweep.config.load import resolve_config, validated
from housesweep.config.schema import Config
from housesweep.errors import UserError
from housesweep.plan import jobs, launcher
from housesweep.plan.folder import BusyError, lock, write_if_changed
from housesweep.plan.parameters import check_parameters
from housesweep.plan.plan import Plan

PROFILE = Path("profiles/default/config.yaml")
ONLY_LOOKS = re.compile(r"-[pkF]*n[pkFq]*|--(dry-?run|dag|rulegraph|filegraph|summary)")


def start(
    config: dict[str, Any], files: Sequence[Path], snapshot: Path, is_main: bool
) -> tuple[Plan, bool]:
    """The plan, and whether this process leads the run. `config` gains what was read.

    Any other process, such as a job on a cluster, follows the config that the run began with.
    """
    results = snapshot.parents[1]
    os.environ[jobs.PYTHON_VARIABLE] = sys.executable
    launcher.offer(warm=is_main)
    if is_main:
        _refuse_first_profile()
        raw, source = resolve_config(config, files)
        checked = validated(Config, raw, source)
    else:
        os.environ[jobs.SUBMITTED_VARIABLE] = "1"
    if not (is_main and _takes_lock(results)):
        config.update(raw := yaml.safe_load(snapshot.read_bytes()))
        return Plan(validated(Config, raw, str(snapshot)), results), False

    config.update(raw)
    write_if_changed(yaml.safe_dump(raw, sort_keys=False, allow_unicode=True), snapshot)
    # A fit that failed in a shared submission is left empty: see steps/fit.py.
    for fit in results.glob("fits/*.parquet"):
        if not fit.stat().st_size:
            fit.unlink()
    plan = Plan(checked, results)
    check_parameters(spec for name, spec in plan.fits.items() if not plan.is_fitted(name))
    plan.write()
    return plan, True


def has_first_profile() -> bool:
    """That of 0.1.0, which makes Snakemake take a half-written file for a finished one."""
    return (
        PROFILE.is_file() and b"carries a digest of all that it depends on" in PROFILE.read_bytes()
    )


def _refuse_first_profile() -> None:
    if has_first_profile():
        raise UserError(
            f"{PROFILE} is from housesweep 0.1.0, and turns off Snakemake's checks for stale and "
            "half-written files. Run `housesweep upgrade` once: see the upgrade step in "
            "CHANGELOG.md."
        )


def _takes_lock(results: Path) -> bool:
    try:
        began = Path(lock(results).name).stat().st_mtime_ns
    except BusyError:
        if not any(map(ONLY_LOOKS.fullmatch, sys.argv)):
            raise
        return False
    os.environ[jobs.START_VARIABLE] = str(began)
    return True
