"""`python -m housesweep.steps NAME` runs steps/NAME.py on the job that is its standard input."""

import errno
import importlib
import json
import os
import resource
import sys
import time
import traceback
from pathlib import Path

from housesweep.errors import UserError
from housesweep.files import write_text
from housesweep.plan.digests import file_digest
from housesweep.plan.jobs import START_VARIABLE
from housesweep.plan.paths import PACKAGE
from housesweep.steps.job import Job, SkippedError

MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def run(step: str, job: Job) -> None:
    def checksums() -> dict[str, str]:
        sources = job.input.sources if hasattr(job.output, "checksums") else []
        return {str(source): file_digest(source) for source in sources}

    before = checksums()
    importlib.import_module(f"housesweep.steps.{step}").run(job)
    changed = [name for name, now in checksums().items() if now != before[name]] + _edited_code()
    if changed:
        raise UserError(f"{changed[0]} changed during the run. Run again.")
    if before:
        write_text(json.dumps(before), job.output.checksums)


def _edited_code() -> list[str]:
    """Results carry the digest of the code as it was when the run began."""
    began = int(os.environ.get(START_VARIABLE, 0))
    folders = (f"{PACKAGE}{os.sep}", f"{Path.cwd()}{os.sep}")
    loaded = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    ours = (Path(file) for file in loaded if isinstance(file, str) and file.startswith(folders))
    return [str(f) for f in ours if began and (not f.exists() or f.stat().st_ctime_ns > began)]


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "the disk is full. Free some space."
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


def main() -> None:
    start = time.perf_counter()
    try:
        run(sys.argv[1], Job.of(json.loads(sys.stdin.buffer.read())))
    except Exception as error:
        sys.stdout.flush()
        traceback.print_exc()
        print(f"housesweep: {_cause(error)}", file=sys.stderr)
        sys.exit(0 if isinstance(error, SkippedError) else 1)
    # Snakemake's benchmark cannot see the memory of a job that the launcher forks.
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_BYTES / 1e6
    print(f"Took {time.perf_counter() - start:.2f} s and at most {peak_mb:.0f} MB.")


main()
