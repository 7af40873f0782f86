"""Running one task: its step, then its stamp, or else a note of why it failed."""

import contextlib
import errno
import importlib
import json
import os
import resource
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from housesweep.errors import UserError
from housesweep.files import write_text
from housesweep.plan import paths, upkeep
from housesweep.plan.digests import file_digest
from housesweep.plan.tasks import Task, load_tasks, task_key, write_stamp

USAGE_VARIABLE = "HOUSESWEEP_USAGE_LOG"
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024
POOL_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "ARROW_IO_THREADS",
)


def single_threaded_libraries() -> None:
    """Sums split over threads round differently, so steps spend their threads on trees or folds."""
    os.environ.update(dict.fromkeys(POOL_VARIABLES, "1"))


def run_job(arguments: list[str]) -> int:
    threads, key = _parse(arguments)
    single_threaded_libraries()
    try:
        with _usage_logged(key, threads):
            _run(load_tasks()[key], threads)
    except UserError as error:
        return _fail(key, str(error))
    except MemoryError:
        return _fail(key, "it ran out of memory.")
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            return _fail(key, "the disk is full. Free some space." if full else f"{error}.")
        traceback.print_exc()
        return _fail(key, f"{type(error).__name__}: {error}")
    _failure_file(key).unlink(missing_ok=True)
    return 0


def note_killed(arguments: list[str]) -> int:
    return _fail(_parse(arguments)[1], "it was killed, most likely for want of memory.")


def _parse(arguments: list[str]) -> tuple[int, str]:
    threads, rule, *name = arguments
    return int(threads), task_key(rule, "".join(name))


def _run(task: Task, threads: int) -> None:
    if upkeep.rescue(task):
        return
    upkeep.restore_model([task])
    step = importlib.import_module(f"housesweep.steps.{task.rule}")
    # A step returns the files that only it could name, such as figures that depend on the data.
    further: list[Path] = step.run(task, threads) or []
    for source, planned in zip(task.sources, task.spec.get("sha256", []), strict=False):
        if file_digest(Path(source)) != planned:
            raise UserError(f"{source} changed during the run. Run again.")
    if task.stamp:
        write_stamp(Path(task.stamp), [*task.outputs, *map(str, further)])
    upkeep.shelter(task)


@contextlib.contextmanager
def _usage_logged(key: str, threads: int) -> Iterator[None]:
    """Snakemake's own benchmarks cannot see a job that runs in a fork of the server."""
    start = time.perf_counter()
    yield
    if log := os.environ.get(USAGE_VARIABLE):
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_BYTES / 1e6
        usage = {"seconds": time.perf_counter() - start, "peak_mb": peak_mb}
        with Path(log).open("a") as file:
            print(json.dumps({"job": key, "threads": threads} | usage), file=file)


def _fail(key: str, cause: str) -> int:
    message = f"{key} failed: {cause}"
    print(f"housesweep: {message}", file=sys.stderr)
    with contextlib.suppress(OSError):
        write_text(message, _failure_file(key))
    return 1


def _failure_file(key: str) -> Path:
    return paths.FAILURES / f"{key}.txt"
