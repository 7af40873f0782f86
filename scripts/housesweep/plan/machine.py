"""What this machine can give a local run."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

# The rest is for Snakemake and the system.
USABLE_SHARE = 0.85
OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Within the process's affinity and its CPU quota."""
    from joblib import cpu_count

    quotas = [
        -(-int(quota) // int(period))
        for quota, period in map(str.split, _limits("cpu.max"))
        if quota.isdigit()
    ]
    return int(min([cpu_count(), *quotas]))


def usable_memory_mb() -> int:
    limits = [*_limits("memory.max"), *_limits("memory.limit_in_bytes", "memory")]
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return int(min([physical, *map(int, filter(str.isdigit, limits))]) * USABLE_SHARE / 1e6)


def local_resources() -> dict[str, int] | None:
    """For the default profile, which must not cap a cluster or overrule a site's profile."""
    has_site = any(argument.startswith(("--profile", "--executor", "-e")) for argument in sys.argv)
    return None if has_site or os.getenv("SNAKEMAKE_PROFILE") else {"mem_mb": usable_memory_mb()}


def _limits(name: str, controller: str = "") -> Iterator[str]:
    """Of this process's control group and each above it. Libraries read only the topmost."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            files = (GROUPS / controller / part / name for part in (group, *group.parents))
            yield from (file.read_text().strip() for file in files if file.exists())
