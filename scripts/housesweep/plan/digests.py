"""Digests of what a result depends on: settings, data, our code and the libraries it uses."""

import hashlib
import re
import sys
from functools import cache
from importlib import metadata, util
from pathlib import Path

from housesweep.config.names import digest
from housesweep.errors import UserError
from housesweep.plan.paths import PACKAGE

IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
# What these modules decide reaches a job through its specification.
UNTRACKED = ("housesweep.plan", "housesweep.config", "housesweep.errors", "housesweep.files")
DISTRIBUTIONS = {
    "charset_normalizer": ["charset-normalizer"],
    "PIL": ["pillow"],
    "python_calamine": ["python-calamine"],
    "sklearn": ["scikit-learn", "scipy"],
    "xgboost": ["xgboost", "xgboost-cpu"],
    "yaml": ["pyyaml"],
}


@cache
def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_versions(module: str, root: Path = PACKAGE.parent) -> dict[str, str]:
    """One digest for a module and all it imports under `root`, and the other imports' versions."""
    sources: dict[str, str] = {}
    libraries: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name in sources or name.startswith(UNTRACKED):
            continue
        if source := _source_file(name, root):
            sources[name] = file_digest(source)
            # The package's own __init__ only re-exports, and would tie every step to pricing.
            pending += [found for found in _imports(source, name) if found != "housesweep"]
        else:
            libraries |= library_versions(name.partition(".")[0])
    return libraries | {"code": digest(sources)}


@cache
def library_versions(package: str) -> dict[str, str]:
    if package in sys.stdlib_module_names or package in ("housesweep", ""):
        return {}
    return {
        name: found.version
        for name in DISTRIBUTIONS.get(package, [package])
        for found in metadata.distributions(name=name)
    }


@cache
def estimator_versions(import_path: str) -> dict[str, str]:
    """The code behind a regressor named by import path, installed or in the project's folder."""
    module = import_path.rpartition(".")[0]
    package = module.partition(".")[0]
    spec = util.find_spec(package)
    # Whether Python finds the project's own modules depends on how Snakemake was started.
    origin = Path(spec.origin).resolve() if spec and spec.origin else None
    if _source_file(module, Path.cwd()) and origin in (None, _source_file(package, Path.cwd())):
        return code_versions(module, Path.cwd())
    if spec is None:
        raise UserError(f"cannot import {import_path}: install the package '{package}' first.")
    folders = spec.submodule_search_locations or []
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    sources = [file_digest(file) for file in files or [Path(spec.origin or "")] if file.is_file()]
    return library_versions(package) | {"code": digest(sources)}


def _source_file(module: str, root: Path) -> Path | None:
    stem = root.joinpath(*module.split("."))
    # An installed package shares its root with every library, which go by version instead.
    if not module or (root == PACKAGE.parent and not module.startswith("housesweep.")):
        return None
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _imports(source: Path, module: str) -> list[str]:
    package = module if source.name == "__init__.py" else module.rpartition(".")[0]
    found = []
    for parent, names, plain in IMPORT.findall(source.read_text("utf-8", errors="replace")):
        if parent.startswith(".") and package:
            parent = util.resolve_name(parent, package)
        found += [plain or parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return found
