"""The names of what a config asks for.

A table, a set of folds, a variant and a fit are each named by a digest of their settings and
code, so a setting that comes back finds its files. Snakemake decides which are stale.
"""

import json
import os
import re
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from housesweep.config.catalogue import BLEND, MEMBERS, PRICING
from housesweep.config.claims import ClaimsFile
from housesweep.config.names import digest, slug
from housesweep.config.saved_row import candidates
from housesweep.config.schema import Config, Recipe
from housesweep.config.studies import Cell, expand
from housesweep.errors import UserError, nearest_choice
from housesweep.plan.digests import code_digest, file_digest, import_digest
from housesweep.plan.fits import Spec, VariantKey, name_fits
from housesweep.plan.folder import write_if_changed

# These change how pages read, and no fit.
PRESENTATION = {"labels", "currency"}
# Far enough that no repeat of one seed is a repeat of the next.
REPEAT_STRIDE = 1_000_003
PRICING_STEPS = (
    "steps/prepare_pricing.py",
    "steps/member.py",
    "steps/refit_member.py",
    "steps/blend.py",
)


@dataclass
class Plan:
    """The grid is expanded only on demand, which a fit on a cluster never makes."""

    config: Config
    results: Path = Path("results")

    @cached_property
    def data(self) -> dict[str, Any]:
        data, roll = self.config.data, self.config.roll
        if roll:
            data = data.model_copy(update={"until": min(roll.as_of, data.until or roll.as_of)})
        return data.model_dump(mode="json", exclude_defaults=True, exclude=PRESENTATION)

    @cached_property
    def table(self) -> str:
        return digest([self.data, code_digest("tables", "steps/read_sales.py")])

    @cached_property
    def validation(self) -> dict[str, Any]:
        return self.config.validation.used_by(self.config.validation.method)

    @cached_property
    def folds(self) -> str:
        code = code_digest("learning", "steps/make_folds.py")
        return digest([self.table, self.validation, self.config.seed, code])

    @cached_property
    def portfolio(self) -> str:
        return digest([self.folds, code_digest("pricing", *PRICING_STEPS)])

    @property
    def has_blend(self) -> bool:
        return self.config.pricing is not None and self.config.pricing.model is None

    @cached_property
    def _expanded(self) -> tuple[list[Cell], dict[str, Recipe]]:
        return expand(self.config)

    @cached_property
    def variants(self) -> dict[VariantKey, Spec]:
        wanted = {(c.recipe, c.train_share, n) for c in self._expanded[0] for n in range(c.repeats)}
        return {key: self._variant(*key) for key in sorted(wanted)}

    def _variant(self, name: str, train_share: float, repeat: int) -> Spec:
        recipe = self._expanded[1][name]
        own_code = [import_digest(path) for path, _ in recipe.transformers]
        spec = {
            "recipe": recipe.model_dump(),
            "train_share": train_share,
            # A study's further repeats are dealt, and fitted, with seeds of their own.
            "seed": (self.config.seed + REPEAT_STRIDE * repeat) % 2**31,
            "own_folds": self.validation if repeat else None,
            "code": digest([code_digest("learning", "steps/prepare.py"), own_code]),
        }
        return spec | {"name": f"{slug(name)}.{digest([name, spec, self.folds])}"}

    @cached_property
    def fits(self) -> dict[str, Spec]:
        """Those of the studies, by name."""
        return name_fits(self.config, self._expanded[0], self.variants, self._finished_axes)

    @cached_property
    def cells(self) -> list[Cell]:
        """The rows of the leaderboard."""
        cells = self._expanded[0] if self.fits else []
        if self.config.pricing and self.config.pricing.model:
            for cell in candidates(self.config.pricing.model, cells, self._expanded[1]):
                cell.to_save = True
        for model in [*MEMBERS, BLEND] if self.has_blend else []:
            fit, metric = f"{PRICING}.{model}.{self.portfolio}", self.config.metric
            row = Cell(PRICING, PRICING, model, {}, {"model": model}, fit, metric=metric)
            cells = [*cells, replace(row, to_save=model == BLEND)]
        return cells

    @cached_property
    def claims(self) -> ClaimsFile | None:
        """Only for the table that the papers used, and folds that hold every house out."""
        if self.config.claims is None or self.config.validation.method != "kfold":
            return None
        file, sales = map(self.locate, (self.config.claims, self.config.data.sales_files[0]))
        if not file.is_file():
            hint = nearest_choice(str(file), map(str, file.parent.glob("*.*")))
            raise UserError(f"there is no file '{file}'. {hint}")
        declared = ClaimsFile.read(file)
        # Sales that a rule has yet to build are checked by the step.
        return None if sales.is_file() and file_digest(sales) != declared.data_sha256 else declared

    @property
    def digests(self) -> set[str]:
        names = [spec["name"] for spec in (*self.variants.values(), *self.fits.values())]
        names += [self.table, self.folds, *[self.portfolio] * self.has_blend]
        return {name.rpartition(".")[2] for name in names}

    def locate(self, path: str) -> Path:
        """Where a path of the config leads, by Snakemake's rule for a module's prefix."""
        return Path(path) if path.startswith("..") else self.results.parent / path

    def as_input(self, path: str) -> str:
        """Snakemake reads braces as a wildcard, so such a file goes by a link."""
        if not re.search("[{}]", path):
            return path
        name = f"{digest(path)}/{Path(path).name.translate(str.maketrans('{}', '()'))}"
        link = self.results / "settings/links" / name
        if not link.exists() and self.locate(path).exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.relpath(self.locate(path).resolve(), link.parent.resolve()))
        return f"results/settings/links/{name}"

    def setting(self, kind: str, name: str) -> Spec:
        """What `write` stored for one of the `fits` or `variants`."""
        if name not in self._settings:
            file = self.results / f"settings/{kind}/{name}.json"
            if not file.exists():
                raise UserError(f"the config has no {kind} named '{name}'.")
            self._settings[name] = json.loads(file.read_bytes())
        return self._settings[name]

    def write(self) -> None:
        """A settings file for each variant and fit, so that a job reads only its own."""
        for kind, specs in (("variants", self.variants), ("fits", self.fits)):
            for spec in specs.values():
                self._settings[spec["name"]] = spec
                file = self.results / f"settings/{kind}/{spec['name']}.json"
                write_if_changed(json.dumps(spec), file)
        cells = json.dumps(list(map(asdict, self.cells)))
        write_if_changed(cells, self.results / "settings/cells.json")

    def is_fitted(self, name: str) -> bool:
        return name in self._fit_files

    @cached_property
    def _settings(self) -> dict[str, Spec]:
        return {}

    @cached_property
    def _fit_files(self) -> dict[str, Path]:
        return {file.stem: file for file in self.results.glob("fits/*.parquet")}

    @cached_property
    def _axes(self) -> dict[str, list[Path]]:
        by_stem = defaultdict(list)
        for name, file in self._fit_files.items():
            if axis := re.fullmatch(r"(.*)\.trees-\d+-to-\d+\.\w+", name):
                by_stem[axis[1]].append(file)
        return by_stem

    def _finished_axes(self, stem: str) -> list[Spec]:
        """Oldest first, so that the choice stays the same as more are fitted."""
        files = sorted(self._axes.get(stem, []), key=lambda file: (file.stat().st_mtime, file))
        known = (f.stem for f in files if (self.results / f"settings/fits/{f.stem}.json").exists())
        return [self.setting("fits", name) for name in known]
