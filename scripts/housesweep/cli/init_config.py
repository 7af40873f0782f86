"""The config.yaml that `init` writes: short, commented, and sized to the sales."""

import math

import pandas as pd
import yaml

from housesweep.config.data import Data
from housesweep.config.schema import Validation
from housesweep.errors import UserError
from housesweep.learning.splitting import make_folds
from housesweep.tables.ingest import LEAK, NEAR_COPY, Ingested

FEWER_FOLDS_ABOVE = 10_000
FOREST_UP_TO = 5_000
ONE_BOOSTER_ABOVE = 200_000

RECIPES = """\
recipes:  # ways to prepare the columns, each learned from a fold's training rows alone
  scaled: {missing: median, categories: target, skewed: log, scale: standard, target: log}
  native: {missing: keep, categories: native, target: log}
"""
FOREST_RECIPE = "  encoded: {missing: median, categories: target, target: log}\n"
FOREST_STUDY = """\
  forest:
    models: [random_forest]
    recipes: [encoded]
    params: {n_estimators: 100, max_features: 0.33}
"""
STUDIES = """\
studies:  # each is models x recipes x grid; parameters have their libraries' names
  linear:
    models: [ridge]
    recipes: [scaled]
    grid: {{alpha: [1.0, 30.0]}}
  boosting:
    models: [{boosters}]
    recipes: [native]
    params: {{learning_rate: {rate}{depth}}}
    grid: {{n_estimators: [{trees}]}}
"""
ROLL = """\
roll:  # values every parcel in results/roll.csv, each without its own sales
  as_of: {as_of}  # later sales are set aside
  # level: 10%  # the legal share of market value, at which `prior` stands
  # district: Neighborhood  # the column by which to total the roll
"""


def config_text(
    data: Data, ingested: Ingested, houses_path: str | None, houses: pd.DataFrame | None
) -> str:
    sales = len(ingested.sales)
    small = sales <= FOREST_UP_TO
    studies = STUDIES.format(
        boosters="lightgbm" if sales > ONE_BOOSTER_ABOVE else "lightgbm, xgboost",
        rate=0.05 if small else 0.1,
        depth=", max_depth: 4" if small else "",
        trees="100, 200, 400" if small else "50, 100, 200",
    )
    sections = [
        "# Edit this file, then `housesweep run` again: only what changed is refitted.\n"
        + _data(data, ingested),
        _validation(data, ingested, houses) + "seed: 0\n",
        RECIPES + (FOREST_RECIPE if small else ""),
        studies + (FOREST_STUDY if small else ""),
        _pricing(houses_path),
        *([ROLL.format(as_of=data.until)] if data.until else []),
    ]
    return "\n".join(sections)


def _quoted(value: object) -> str:
    """A value on one line, with all text quoted so that `No`, `007` and `a: b` stay as they are."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quoted(k)}: {_quoted(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_quoted, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()


def _data(data: Data, ingested: Ingested) -> str:
    given = data.model_dump(exclude_defaults=True, exclude={"until"})
    if data.keep:
        given["keep"] = {
            name: rule.values or {"exclude": rule.exclude} for name, rule in data.keep.items()
        }
    first = (
        "path",
        "parcels",
        "target",
        "id",
        "parcels_id",
        "date",
        "deed",
        "latitude",
        "longitude",
        "x",
        "y",
    )
    keys = [key for key in first if key in given] + [key for key in given if key not in first]
    lines = ["data:  # results/columns.csv shows how each column was read"]
    lines += [f"  {key}: {_quoted(given[key])}" for key in keys]
    offers = {
        "ignore": "[Agent]  # columns that are unknown before a house sells",
        "categorical": "[Zone]  # codes that look like numbers; `numeric` does the reverse",
        "keep": "{Type: [Residential]}  # use only these rows",
        "review": "review.csv  # a copy of results/to_review.csv, with your decisions",
    }
    columns = ingested.schema.columns
    if leaks := [column.name for column in columns if column.reason.startswith(LEAK)]:
        offers["allow_leaks"] = f"{_quoted(leaks)}  # left out, since they follow from the price"
    if copies := [column.name for column in columns if column.reason.startswith(NEAR_COPY)]:
        offers["prior"] = f"{_quoted(copies[0])}  # compare with it, and let no model read it"
    lines += [f"  # {key}: {example}" for key, example in offers.items() if key not in given]
    return "\n".join(lines) + "\n"


def _validation(data: Data, ingested: Ingested, houses: pd.DataFrame | None) -> str:
    folds = 3 if len(ingested.sales) > FEWER_FOLDS_ABOVE else 5
    method, meaning = "kfold", "Each model is scored on sales that were held out at random."
    if _lie_among_the_sales(houses, ingested):
        meaning += "\n# The houses are dated among the sales. To price later ones, use `time`."
    elif data.date is not None:
        try:
            make_folds(ingested.sales, ingested.schema, Validation(method="time", folds=folds), 0)
            method, meaning = "time", "Each model is scored on sales later than it learned from."
        except UserError:
            meaning += " Too few dates or sales for `time`."
    return (
        f"# {meaning}\n"
        f"validation: {{method: {method}, folds: {folds}}}  # kfold, time, area or holdout\n"
    )


def _lie_among_the_sales(houses: pd.DataFrame | None, ingested: Ingested) -> bool:
    """Then pricing them needs no forecast, and validation in time would overstate the error."""
    date = ingested.schema.date
    if houses is None or date is None or date not in houses:
        return False
    dates, sold = houses[date], ingested.sales[date]
    within, latest = (dates <= sold.max()).mean(), (dates >= sold.quantile(0.7)).mean()
    return bool(within >= 0.9 and latest <= 0.5)


def _pricing(houses: str | None) -> str:
    purpose = "# Fits a blend and saves it as results/model.zip. Remove this to compare only.\n"
    if houses is None:
        return purpose + "pricing: {}  # {houses: FILE} also prices the houses in FILE\n"
    return purpose + f"pricing:\n  houses: {_quoted(houses)}  # priced in results/priced.csv\n"
