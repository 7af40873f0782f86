"""The workflow on a real single-node Slurm, which lives in a loopback-only network namespace."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from housesweep.plan.paths import workflow_folder
from project import Project

CLUSTER = str(Path(__file__).with_name("slurm-test-cluster.sh"))
# The plugin asks for Slurm whenever Snakemake starts, so it stays out of the usual environment.
PYTHON = os.environ.get("HOUSESWEEP_SLURM_PYTHON")
# The test cluster has no accounting.
PROFILE = ["--profile", str(workflow_folder() / "envs/slurm"), "--slurm-status-command", "squeue"]
# Once another fit has finished, holds the submission open until the test has cancelled it.
WAITING_MODEL = """
import pathlib, time
from sklearn.linear_model import Ridge

class Waiting(Ridge):
    def fit(self, features, target):
        if pathlib.Path("wait").exists() and list(pathlib.Path().glob("results/fits/*.parquet")):
            pathlib.Path("wait").rename("waiting")
            time.sleep(300)
        return super().fit(features, target)
"""
STUDIES = {
    "penalty": {"models": ["waiting.Waiting"], "grid": {"alpha": [1, 100]}},
    "others": {"models": ["tree", "lightgbm"]},
}

pytestmark = pytest.mark.skipif(
    not (PYTHON and shutil.which("slurmctld") and os.geteuid() == 0),
    reason="needs root, Slurm's daemons, and HOUSESWEEP_SLURM_PYTHON with the slurm extra",
)


@pytest.fixture(scope="module")
def inside():
    """The start of a command that runs against the cluster."""
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        Path(state).chmod(0o755)
        try:
            subprocess.run([CLUSTER, "up", state], check=True)
            yield [CLUSTER, "run", state]
        finally:
            subprocess.run([CLUSTER, "down", state], check=False)


def queue(inside, *options):
    listing = subprocess.run([*inside, "squeue", "-h", *options], capture_output=True, check=True)
    return listing.stdout.decode().splitlines()


def test_a_cancelled_job_is_retried_and_the_scores_equal_a_local_runs(inside, tmp_path):
    local, remote = (Project(tmp_path / name, studies=STUDIES) for name in ("local", "remote"))
    for project in (local, remote):
        (project.folder / "waiting.py").write_text(WAITING_MODEL)
    local.score()

    (remote.folder / "wait").touch()
    remote.launcher = [*inside, PYTHON]
    run = remote.start("run", *PROFILE)
    while not (remote.folder / "waiting").exists():
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.2)
    (job,) = (line for line in queue(inside, "-t", "R", "-o", "%i %k") if "fit" in line)
    subprocess.run([*inside, "scancel", job.split()[0]], check=True)
    output, _ = run.communicate(timeout=900)

    assert run.returncode == 0, output
    assert "Trying to restart" in output
    assert (remote.results / "report.html").exists()
    # The plugin is one more library, which is in the name of a fit of the project's own code.
    untimed = [p.leaderboard().filter(regex="^(?!.*seconds|fit$)") for p in (local, remote)]
    pd.testing.assert_frame_equal(*untimed, check_exact=True)

    asked = [line.split() for line in queue(inside, "-t", "all", "-S", "i", "-o", "%k %m %l")]
    assert all(re.fullmatch(r"\d+M", memory) and ":" in limit for _, memory, limit in asked)
    first, retry = (int(memory[:-1]) for name, memory, _ in asked if "fit" in name)
    assert retry > first


def test_a_failed_fit_does_not_stop_the_rest_of_its_group(inside, tmp_path):
    # The forest costs most, so it goes first.
    broken = {"random_forest": {"max_depth": -1}}
    project = Project(tmp_path, studies={"all": {"models": [broken, "tree", "ridge"]}})
    project.run("--until", "prepare")
    project.launcher = [*inside, PYTHON]
    ending = project.score(*PROFILE, "--retries", "0", fails=True).rpartition("did not finish")[2]
    assert "random_forest (max_depth=-1) raised" in ending
    assert sum(map(bool, project.fits().values())) == 2
