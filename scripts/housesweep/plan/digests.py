"""Digests of code and library versions, whose changes Snakemake would not see."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata, util
from pathlib import Path

from housesweep.config.names import digest
from housesweep.errors import UserError
from housesweep.plan.paths import PACKAGE

SHARED = ("*.py", "config/*.py", "steps/__main__.py", "steps/job.py")
# Each folder's libraries, and the folders that it imports.
FOLDERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "tables": ("chardet numpy pandas pyarrow pydantic python-calamine shapely", ()),
    "learning": ("scikit-learn scipy", ("tables",)),
    "learning/learners": ("lightgbm xgboost xgboost-cpu", ("learning",)),
    "optuna": ("optuna", ()),
    "stats": ("", ("learning",)),
    "pricing": ("lightgbm", ("learning",)),
    "explain": ("", ("pricing", "stats")),
    "roll": ("", ("pricing", "stats")),
    "report": ("jinja2 matplotlib pillow pyyaml xlsxwriter", ("explain", "roll")),
}


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(*parts: str) -> str:
    """Of whole folders or single files of the package, with all that they build on."""
    parts = _with_imports(parts)
    files = {file for pattern in SHARED for file in PACKAGE.glob(pattern)}
    files.update(PACKAGE / part for part in parts if part.endswith(".py"))
    # A folder with an entry of its own, such as the learners, is not part of its parent.
    apart = {PACKAGE / other for other in FOLDERS if other not in parts}
    found = (file for part in parts for file in (PACKAGE / part).rglob("*.*"))
    files.update(file for file in found if file.parent not in apart and file.suffix != ".pyc")
    return digest([_contents(files, PACKAGE), library_versions(*parts)])


def library_versions(*parts: str) -> dict[str, str]:
    names = " ".join(FOLDERS[part][0] for part in _with_imports(parts) if part in FOLDERS)
    return {name: found for name in sorted(set(names.split())) if (found := _version(name))}


@cache
def learner_digest(learner: str) -> str:
    """Of one way to drive an estimator, so that upgrading one booster refits only its models."""
    files = (f"learning/learners/{name}.py" for name in ("__init__", "plain", learner))
    libraries = [name for name in FOLDERS["learning/learners"][0].split() if learner in name]
    return digest([code_digest("learning", "steps/fit.py", *files), list(map(_version, libraries))])


@cache
def import_digest(import_path: str) -> str:
    """Of what an import path may use: its package or the folder that holds it, and any library."""
    package, project = import_path.partition(".")[0], Path.cwd()
    spec = util.find_spec(package)
    is_local = (project / package).is_dir() or (project / f"{package}.py").is_file()
    # As in a job, the project's folder comes after real packages and before anything else.
    if is_local and not (spec and spec.origin):
        home = project / package
    elif spec is None:
        raise UserError(f"cannot import {import_path}: install the package '{package}' first.")
    else:
        home = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).absolute()
    if not any(home.parent.glob("*.dist-info")) or home.parent == project:
        home = home.parent
    files = _modules(home) if home.is_dir() else filter(Path.is_file, [home])
    installed = {found.name for path in sys.path for found in Path(path).glob("*.dist-info")}
    return digest([_contents(files, home), sorted(installed)])


def _with_imports(parts: Iterable[str]) -> tuple[str, ...]:
    below = (_with_imports(FOLDERS[part][1]) for part in parts if part in FOLDERS)
    return tuple(sorted(set(parts).union(*below)))


def _modules(folder: Path) -> Iterator[Path]:
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        is_repeat = (real := os.path.realpath(parent)) in seen
        seen.add(real)
        if is_repeat or {"pyvenv.cfg", "conda-meta"} & {*folders, *files}:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name.isidentifier() and name != "results")
        yield from (Path(parent, name) for name in files if name.endswith(".py"))


def _contents(files: Iterable[Path], root: Path) -> dict[str, str]:
    return {str(file.relative_to(root)): _source_digest(file) for file in files}


_source_digest = cache(file_digest)


@cache
def _version(distribution: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=distribution)), None)
