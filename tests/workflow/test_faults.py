"""Runs that are killed, interrupted, starved or doubled: the same plain command finishes them."""

import contextlib
import os
import random
import resource
import signal
import time

import pandas as pd
import psutil
import pytest

from housesweep.plan.machine import usable_cores
from project import Project

STUDIES = {
    "depth": {"models": ["tree"], "grid": {"max_depth": [2, 3, 4, 5]}},
    "others": {"models": ["ridge", "lightgbm", "moody.Moody"]},
}
MOODY_MODEL = """
import os, pathlib, signal, time
from sklearn.linear_model import Ridge

class Moody(Ridge):
    def fit(self, features, target):
        if pathlib.Path("die").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        while pathlib.Path("wait").exists():
            pathlib.Path("waiting").touch()
            time.sleep(0.05)
        return super().fit(features, target)
"""


def new_project(folder):
    project = Project(folder, studies=STUDIES)
    (folder / "moody.py").write_text(MOODY_MODEL)
    return project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("undisturbed"))
    project.run()
    return project


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path)


def files(project):
    found = (file.relative_to(project.results) for file in project.results.rglob("*"))
    return set(found)


def wait_until(condition, run):
    while run.poll() is None and not condition():
        time.sleep(0.005)


def start_waiting(project):
    def hear_ctrl_c():
        """A shell starts a background command with it ignored, and children inherit that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    (project.folder / "wait").touch()
    run = project.start("run", start_new_session=True, preexec_fn=hear_ctrl_c)
    wait_until((project.folder / "waiting").exists, run)
    assert run.poll() is None, run.stdout.read()
    return run


def assert_finishes_as_undisturbed(project, undisturbed):
    finished = project.fits()
    project.run()
    # Snakemake makes a fit again if it was killed before it had noted the job's end.
    assert len(finished.items() - project.fits().items()) <= usable_cores()
    untimed = [p.leaderboard().filter(regex="^(?!.*seconds)") for p in (project, undisturbed)]
    pd.testing.assert_frame_equal(*untimed, check_exact=True)
    assert files(project) == files(undisturbed)
    assert "Nothing to be done" in project.run()


@pytest.mark.parametrize("seed", range(2))
def test_kill_9_at_random_points(project, undisturbed, seed):
    """A point is a number of files written, so that it falls mid-run on any machine."""
    for point in sorted(random.Random(seed).sample(range(1, len(files(undisturbed))), 3)):
        run = project.start("run", start_new_session=True)
        wait_until(
            lambda point=point: sum(len(f) for *_, f in os.walk(project.results)) >= point, run
        )
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    assert_finishes_as_undisturbed(project, undisturbed)


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)]
)
def test_ctrl_c_or_killing_only_snakemake_leaves_no_job_behind(project, undisturbed, send, number):
    run = start_waiting(project)
    started = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(project.folder)]
    send(run.pid, number)
    output, _ = run.communicate(timeout=60)
    assert run.returncode != 0
    assert "Traceback" not in output
    _, left = psutil.wait_procs(started, timeout=5)
    assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []
    (project.folder / "wait").unlink()
    assert_finishes_as_undisturbed(project, undisturbed)


def test_a_job_killed_for_memory_is_named(project, undisturbed):
    (project.folder / "die").touch()
    ending = project.run(fails=True).rpartition("did not finish")[2]
    assert "moody" in ending
    assert "memory" in ending
    assert len(project.fits()) == 6
    (project.folder / "die").unlink()
    assert_finishes_as_undisturbed(project, undisturbed)


def test_writes_that_fail_part_way_leave_nothing_half_written(project, undisturbed):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    assert "the disk is full" in project.run(fails=True, preexec_fn=fill_the_disk)
    assert not (project.results / "report.html").exists()
    assert_finishes_as_undisturbed(project, undisturbed)


def test_a_second_run_is_refused_and_harms_nothing(project, undisturbed):
    first = start_waiting(project)
    try:
        for command in ("run", "prune"):
            assert "another run is already working" in project.housesweep(command, fails=True)
        assert "Job stats" in project.run("-n")
    finally:
        (project.folder / "wait").unlink()
    output, _ = first.communicate()
    assert first.returncode == 0, output
    assert_finishes_as_undisturbed(project, undisturbed)


def test_an_estimator_edited_during_a_run_leaves_no_score_under_the_old_name(project, undisturbed):
    run = start_waiting(project)
    (project.folder / "moody.py").write_text(
        MOODY_MODEL.replace("features, target)\n", "features, -target)\n")
    )
    (project.folder / "wait").unlink()
    assert "moody.py changed during the run" in run.communicate()[0]
    (project.folder / "moody.py").write_text(MOODY_MODEL)
    assert_finishes_as_undisturbed(project, undisturbed)
