"""A small table of sales, and a project folder in which to run the real workflow."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import yaml

from housesweep.config.data import Data
from housesweep.plan.paths import PACKAGE, workflow_folder
from housesweep.tables.formats.cells import from_frame
from housesweep.tables.ingest import ingest_table

HOUSESWEEP = ["-c", "from housesweep.cli.main import main; main()"]
CONFIG = {
    "data": {"path": "sales.csv", "target": "price", "id": "id"},
    "validation": {"method": "kfold", "folds": 3},
    "recipes": {"onehot": {"missing": "mean", "categories": "onehot"}},
    "studies": {"depth": {"models": ["tree"], "grid": {"max_depth": [2, 4]}}},
}


def small_sales(count=120, seed=0, located=False):
    generator = np.random.default_rng(seed)
    area = generator.lognormal(7.2, 0.5, count).round()
    town = generator.choice(["Ash", "Birch", "Cedar", "None"], count)
    built = generator.integers(1920, 2005, count)
    value = 7 + 0.7 * np.log(area) + 0.3 * (town == "Ash") + 0.004 * (built - 1950)
    sales = pd.DataFrame(
        {
            "id": [f"{number:05d}" for number in range(count)],
            "area": area,
            "rooms": generator.integers(2, 8, count),
            "built": built,
            "frontage": np.where(
                generator.random(count) < 0.15, np.nan, generator.normal(60, 10, count).round(1)
            ),
            "town": town,
            "garage": generator.choice(["attached", "detached", None], count),
            "price": np.exp(value + generator.normal(0, 0.1, count)).round(-1),
        }
    )
    if located:
        sales["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
            generator.integers(0, 1000, count), "D"
        )
        sales["lat"] = generator.uniform(47.4, 47.7, count).round(5)
        sales["lon"] = generator.uniform(-122.4, -122.1, count).round(5)
    return sales


def ingested(sales, **roles):
    """The typed table and its schema, without a file."""
    result = ingest_table(from_frame(sales), Data(path="", target="price", id="id", **roles))
    return result.sales, result.schema


class Project:
    def __init__(self, folder, sales=None, **sections):
        self.folder, self.results = folder, folder / "results"
        self.config = json.loads(json.dumps(CONFIG | sections))
        self.launcher, self.environment = [sys.executable], dict(os.environ)
        folder.mkdir(parents=True, exist_ok=True)
        self.write_sales(small_sales() if sales is None else sales)
        self.write_config()

    def copy(self, folder):
        """As `cp -a` would."""
        other = Project(folder)
        other.config = self.config.copy()
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return other

    def write_sales(self, sales):
        sales.to_csv(self.folder / "sales.csv", index=False)

    def write_config(self, **sections):
        self.config |= sections
        text = yaml.safe_dump(self.config, sort_keys=False, allow_unicode=True)
        (self.folder / "config.yaml").write_text(text, encoding="utf-8")

    def edit_package(self, module, checkout):
        """From now on, run a copy of housesweep in which one module differs."""
        shutil.copytree(PACKAGE.parent, checkout / "scripts")
        for name in ("Snakefile", "rules", "profiles"):
            (checkout / name).symlink_to(workflow_folder() / name)
        self.environment["PYTHONPATH"] = str(checkout / "scripts")
        with (checkout / "scripts/housesweep" / module).open("a") as source:
            source.write("EDITED = True\n")

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [*self.launcher, *HOUSESWEEP, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def housesweep(self, *arguments, fails=False, **options):
        """What the command printed, once it has ended as expected and without a traceback."""
        process = self.start(*arguments, **options)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def run(self, *arguments, **options):
        return self.housesweep("run", *arguments, **options)

    def score(self, *arguments, **options):
        """Run as far as the leaderboard."""
        return self.run(*arguments, "--until", "leaderboard", **options)

    def leaderboard(self):
        return pd.read_csv(self.results / "leaderboard.csv")

    def fits(self):
        """Each fit's bytes. They hold timings, so a fit made twice never has the same."""
        return {file.name: file.read_bytes() for file in self.results.glob("fits/*.parquet")}


def jobs(output):
    """How many jobs of each rule a run or a dry run announced."""
    table = output.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}
