"""What this machine can give a local run."""

import os
from pathlib import Path

import psutil

# The rest is for Snakemake and the system.
USABLE_SHARE = 0.85
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_memory_mb() -> int:
    total = psutil.virtual_memory().total
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        total = min(total, int(limit))
    return int(total * USABLE_SHARE / 1e6)
