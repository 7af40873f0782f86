"""Timing a command as a user would run it."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HOUSESWEEP = Path(sys.executable).with_name("housesweep")
SNAKEMAKE = Path(sys.executable).with_name("snakemake")
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measured:
    seconds: float
    # Of the largest process. It starts from this process's own, so keep this one small.
    gigabytes: float
    output: str


def measure(*command: object, folder: Path) -> Measured:
    words, start = list(map(str, command)), time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(words, cwd=folder, stdout=log, stderr=log) as child,
    ):
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{' '.join(words)} failed:\n{output[-4000:]}")
    return Measured(seconds, usage.ru_maxrss * MAXRSS_BYTES / 1e9, output)


def show(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def show_header(*names: str) -> None:
    print()
    show(*names)
    show(*["---"] * len(names))
