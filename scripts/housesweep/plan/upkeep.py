"""Keeping results/ truthful when runs fail, overlap or are killed."""

import contextlib
import fcntl
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from housesweep.config.names import DIGEST_LENGTH
from housesweep.errors import UserError
from housesweep.files import PARTIAL_SUFFIX, atomic
from housesweep.plan import paths
from housesweep.plan.tasks import Task, stamped_files

LAST_GOOD_MODEL = paths.PREVIOUS / paths.MODEL.name
DIGEST = re.compile(rf"\.[0-9a-f]{{{DIGEST_LENGTH}}}\.")


def lock_results() -> IO[str]:
    """Held until the file closes or the process ends, however it ends."""
    paths.STATE.mkdir(parents=True, exist_ok=True)
    lock = paths.LOCK.open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise UserError(
            f"another run is already working in {Path.cwd()}. Wait for it to end, or stop it."
        ) from None
    return lock


def begin_run(tasks: Iterable[Task], forced: bool) -> None:
    tasks = list(tasks)
    shutil.rmtree(paths.FAILURES, ignore_errors=True)
    for partial in paths.RESULTS.rglob(f".*{PARTIAL_SUFFIX}"):
        partial.unlink(missing_ok=True)
    if paths.MODEL.exists():
        _copy(paths.MODEL, LAST_GOOD_MODEL)
        if not _saves_model(tasks):
            paths.MODEL.unlink()
    _retire_stale_outputs(tasks)
    if forced:
        shutil.rmtree(paths.RESCUE, ignore_errors=True)
    else:
        paths.RESCUE.mkdir(exist_ok=True)
        for task in tasks:
            shelter(task)


def _retire_stale_outputs(tasks: list[Task]) -> None:
    """Move what no longer matches the config to previous/, so that a typo loses nothing."""
    current = {task.stamp for task in tasks}
    for stamp in paths.STAMPS.glob("*"):
        if str(stamp) in current:
            continue
        for file in map(Path, stamped_files(stamp)):
            # The model stays in use until its successor is ready.
            if file.exists() and file != paths.MODEL:
                retired = paths.PREVIOUS / file.relative_to(paths.RESULTS)
                retired.parent.mkdir(parents=True, exist_ok=True)
                file.replace(retired)
        stamp.unlink()


def finish_run(tasks: Iterable[Task]) -> None:
    """Once everything is current, only the previous model is worth keeping."""
    shutil.rmtree(paths.RESCUE, ignore_errors=True)
    if all(task.is_done for task in tasks if task.stamp):
        for old in paths.PREVIOUS.glob("*"):
            if old.is_dir():
                shutil.rmtree(old)
            elif old != LAST_GOOD_MODEL:
                old.unlink()
        with contextlib.suppress(OSError):
            paths.PREVIOUS.rmdir()


def unplanned_files(tasks: Iterable[Task]) -> list[Path]:
    """Results named by a digest that no task has. Files that the user put there are left alone."""
    planned = {output for task in tasks for output in task.outputs}
    folders = (paths.FITS, paths.VARIANTS)
    named = (file for folder in folders for file in folder.rglob("*") if DIGEST.search(file.name))
    return sorted(file for file in named if file.is_file() and str(file) not in planned)


def restore_model(tasks: Iterable[Task]) -> None:
    """Snakemake deletes the model before the job that is to replace it."""
    if _saves_model(tasks) and LAST_GOOD_MODEL.exists() and not paths.MODEL.exists():
        _copy(LAST_GOOD_MODEL, paths.MODEL)


def _saves_model(tasks: Iterable[Task]) -> bool:
    return any(str(paths.MODEL) in task.outputs for task in tasks)


def shelter(task: Task) -> None:
    """Link a finished fit where Snakemake, which clears outputs before a job, cannot reach it."""
    for output in _fit_outputs(task):
        # A file system without links, or an unfinished fit, only means fitting again.
        with contextlib.suppress(OSError):
            os.link(output, _sheltered(output))


def rescue(task: Task) -> bool:
    """Bring back the outputs of a fit that has finished before, if there are any."""
    outputs = _fit_outputs(task)
    if not outputs or not all(_sheltered(output).exists() for output in outputs):
        return False
    for output in outputs:
        _copy(_sheltered(output), output)
    return True


def _fit_outputs(task: Task) -> list[Path]:
    outputs = list(map(Path, task.outputs))
    return outputs if any(output.parent == paths.FITS for output in outputs) else []


def _sheltered(output: Path) -> Path:
    return paths.RESCUE / "-".join(output.parts)


def _copy(source: Path, target: Path) -> None:
    with atomic(target) as partial:
        shutil.copyfile(source, partial)
