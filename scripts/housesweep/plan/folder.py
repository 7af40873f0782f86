"""The results folder: its lock, and the small files by which Snakemake sees a setting change."""

import fcntl
import filecmp
import json
import os
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import IO, Any

from housesweep.config.names import digest
from housesweep.errors import UserError
from housesweep.files import PARTIAL_SUFFIX
from housesweep.plan.digests import file_digest


class BusyError(UserError):
    """Another run holds the folder."""


@cache
def lock(results: Path) -> IO[str]:
    """Held until the process ends, however it ends. The file's date is when the run began."""
    results.mkdir(parents=True, exist_ok=True)
    file = (results / ".lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise BusyError(
            f"another run is already working in {results.resolve().parent}. Wait for it to end, "
            "or stop it."
        ) from None
    except OSError:  # Some cluster file systems have no locks.
        pass
    else:
        for partial in results.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink()
    os.utime(file.name)
    return file


def write_if_changed(text: str, path: Path) -> None:
    """Not flushed to the disk, since a grid has thousands and each run checks them all."""
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".settings{PARTIAL_SUFFIX}")
        partial.write_bytes(text.encode())
        partial.replace(path)


def record(settings: Any, path: Path, outdated_by: str | None = None) -> None:
    """Write a rule's settings file, which is newer than its outputs only if they are stale.

    `outdated_by` describes a change that dates do not show, and counts once.
    """
    try:
        before = json.loads(path.read_bytes())
    except (OSError, ValueError):
        before = {}
    is_news = outdated_by not in (None, before.get("outdated_by"))
    now = {
        "settings": json.loads(json.dumps(settings)),
        "revision": before.get("revision", 0) + is_news,
        "outdated_by": outdated_by,
    }
    dated = path.stat() if before.get("settings") == now["settings"] and not is_news else None
    write_if_changed(json.dumps(now, indent=1, sort_keys=True), path)
    if dated and before != now:
        os.utime(path, ns=(dated.st_atime_ns, dated.st_mtime_ns))


def replaced(sources: Iterable[str], checksums: Path) -> str | None:
    """Whether the user's files differ from those that were read, as an older copy would."""
    files = list(map(Path, sources))
    if not checksums.exists() or not all(file.is_file() for file in files):
        return None
    read, now = list(json.loads(checksums.read_bytes()).values()), list(map(file_digest, files))
    return None if read == now else digest([read, now])


def damaged(model: Path, original: Path | None = None) -> str | None:
    """Whether a saved model was cut short, or is not the one that it was copied from."""
    if not model.exists():
        return None
    differs = original and original.exists() and not filecmp.cmp(model, original, shallow=False)
    return str(model.stat().st_mtime_ns) if differs or not zipfile.is_zipfile(model) else None


def refuse_to_replace(sources: Iterable[str], outputs: Iterable[str]) -> None:
    names = {Path(source).resolve().name for source in sources}
    written = {Path(output).resolve() for output in outputs if Path(output).name in names}
    for source in sources:
        if Path(source).resolve() in written:
            raise UserError(f"the run would write over its input {source}. Move or rename it.")
